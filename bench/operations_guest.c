/* A step on a new matrix each time, beside direct code on a memory pool; alone, and beside a stream
 * that is busy. */
#include "operations.h"

#include <unistd.h>

enum { ROWS = 10000, WIDTH = 10, NNZ = ROWS * WIDTH, BUSY_MICROSECONDS = 300000, BUSY_STEPS = 9 };

static int offsets[ROWS + 1];
static int columns[NNZ];
static double values[NNZ];
static cudaStream_t stream;

static void *uploaded(const void *array, size_t bytes) {
    void *memory;
    MUST(cudaMallocAsync(&memory, bytes, stream));
    MUST(cudaMemcpyAsync(memory, array, bytes, cudaMemcpyHostToDevice, stream));
    return memory;
}

static void direct(void *data) {
    const struct bench *b = data;
    void *arrays[4] = {uploaded(offsets, sizeof offsets), uploaded(columns, sizeof columns),
                       uploaded(values, sizeof values)};
    cusparseSpMatDescr_t a;
    size_t bytes;
    MUST(cusparseCreateCsr(&a, ROWS, ROWS, NNZ, arrays[0], arrays[1], arrays[2], CUSPARSE_INDEX_32I,
                           CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
#define PRODUCT                                                                                    \
    sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a, b->x_d, &zero, b->y_d, CUDA_R_64F,          \
        CUSPARSE_SPMV_ALG_DEFAULT
    MUST(cusparseSpMV_bufferSize(PRODUCT, &bytes));
    MUST(cudaMallocAsync(&arrays[3], bytes, stream));
    MUST(cusparseSpMV(PRODUCT, arrays[3]));
    MUST(cusparseDestroySpMat(a));
    for (size_t i = 0; i < COUNT(arrays); i++)
        MUST(cudaFreeAsync(arrays[i], stream));
}

static void step(const struct bench *b, bool vouches) {
    const csl_spmat_fields fields = {CSL_CSR, ROWS, ROWS, .skip_structure_check = vouches};
    const csl_spmat_arrays arrays = {CSL_ARRAY(offsets, ROWS + 1),
                                     .indices = CSL_ARRAY(columns, NNZ),
                                     .values = CSL_ARRAY(values, NNZ)};
    csl_spmat *A;
    MUST(csl_spmat_from_host(gpu, &fields, &arrays, &A));
    MUST(csl_spmv(gpu, csl_real(1), A, b->x, csl_real(0), b->y, NULL));
    csl_release(A);
}

static void checked(void *data) {
    step(data, false);
}

static void vouched(void *data) {
    step(data, true);
}

static void direct_and_wait(void *data) {
    direct(data);
    MUST(cudaStreamSynchronize(stream));
}

static void checked_and_wait(void *data) {
    checked(data);
    MUST(csl_context_synchronize(gpu));
}

static void nap(void *unused) {
    (void)unused;
    usleep(BUSY_MICROSECONDS);
}

static double time_beside_busy_stream(timed *function, struct bench *b) {
    cudaStream_t busy;
    double samples[BUSY_STEPS];
    MUST(cudaStreamCreateWithFlags(&busy, cudaStreamNonBlocking));
    MUST(cudaLaunchHostFunc(busy, nap, NULL));
    for (size_t i = 0; i < BUSY_STEPS; i++) {
        double start = microseconds();
        function(b);
        samples[i] = microseconds() - start;
    }
    if (cudaStreamQuery(busy) != cudaErrorNotReady)
        errx(1, "a step waited for the busy stream");
    MUST(cudaStreamSynchronize(busy));
    return median(samples, BUSY_STEPS);
}

void compare_steps(void) {
    cudaMemPool_t pool;
    MUST(cusparseGetStream(sparse, &stream));
    MUST(cudaDeviceGetDefaultMemPool(&pool, 0));
    MUST(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &(uint64_t){UINT64_MAX}));
    for (int k = 0; k < NNZ; k++) {
        offsets[k / WIDTH + 1] = k + 1;
        columns[k] = (int)((k % WIDTH + random_unit()) * (ROWS - 1) / WIDTH);
        values[k] = random_unit();
    }
    struct bench b = {&(struct matrix){.name = "10,000 rows"}};
    MUST(csl_dnvec_from_host(gpu, CSL_ARRAY(values, ROWS), &b.x) ||
         csl_dnvec_zeros(gpu, CSL_F64, ROWS, &b.y));
    b.x_d = direct_dnvec(csl_dnvec_values(b.x), ROWS);
    b.y_d = direct_dnvec(csl_dnvec_values(b.y), ROWS);
    compare("new matrix, with skip_structure_check", &b, direct, vouched);
    compare("new matrix, checked", &b, direct, checked);
    compare("new matrix, checked, each step waited for", &b, direct_and_wait, checked_and_wait);
    double times[] = {time_beside_busy_stream(direct_and_wait, &b),
                      time_beside_busy_stream(checked_and_wait, &b)};
    print_row("the same beside a stream that is busy for 300 ms", &b, times);
}
