/* The caller's own memory, streams, CUDA contexts and handles, against the real driver. */
#include "gpu/driver.h"
#include "gpu/large.h"

#include <pthread.h>

static const int offsets[] = {0, 1, 3, 6};
static const int columns[] = {0, 0, 1, 0, 1, 2};
static const double values[] = {2, 1, 4, 1, 1, 8};

/* Callable from any thread. */
static bool multiplies(csl_context *context) {
    csl_spmat *A = NULL;
    csl_dnvec *x = NULL;
    csl_dnvec *y = NULL;
    double v[] = {1, 2, 3};
    bool failed = csl_csr_from_host(context, 3, 3, CSL_ARRAY(offsets, 4), CSL_ARRAY(columns, 6),
                                    CSL_ARRAY(values, 6), &A) ||
                  csl_dnvec_from_host(context, CSL_ARRAY(v, 3), &x) ||
                  csl_dnvec_zeros(context, CSL_F64, 3, &y) ||
                  csl_spmv(context, csl_real(1), A, x, csl_real(0), y, NULL) ||
                  csl_dnvec_to_host(context, y, CSL_ARRAY(v, 3));
    csl_release(A);
    csl_release(x);
    csl_release(y);
    return !failed && v[0] == 2 && v[1] == 9 && v[2] == 27;
}

static void *current_context(void) {
    void *current = NULL;
    RAW(cuCtxGetCurrent, WORD(&current));
    return current;
}

SWEEP(the_current_cuda_context_is_left_alone, 1) {
    EXPECT(multiplies(gpu) && !current_context());
    MUST(csl_context_bind(gpu));
    EXPECT(multiplies(gpu) && current_context() == csl_cuda_raw(csl_context_cuda(gpu)));
    MUST(csl_context_unbind(gpu));
    EXPECT(!current_context());
}

SWEEP(the_host_works_beside_a_gpu_and_refuses_its_memory, 1) {
    csl_context *any;
    csl_context *host;
    csl_buffer *on_gpu;
    csl_buffer *buffer;
    void *readable[2] = {0};
    void *plain = NULL;
    MUST(csl_context_create(&(csl_context_options){CSL_DEVICE_ANY}, &any) ||
         csl_context_create(&(csl_context_options){CSL_DEVICE_HOST}, &host));
    EXPECT(csl_context_device(keep(any)) == 0 && multiplies(keep(host)) && multiplies(any));
    MUST(csl_buffer_create(any, CSL_F64, 8, &on_gpu));
    MUST_FAIL(csl_buffer_zero(host, keep(on_gpu)), CSL_ERR_ARGUMENT, "is on device 0");
    DRIVER(cuMemAlloc_v2, WORD(&plain), 64);
    MUST_FAIL(csl_buffer_borrow(host, plain, CSL_F64, 8, NULL, &buffer), CSL_ERR_ARGUMENT,
              "device");
    MUST_FAIL(csl_buffer_borrow(host, csl_buffer_raw(on_gpu), CSL_F64, 8, NULL, &buffer),
              CSL_ERR_ARGUMENT, "device");
    DRIVER(cuMemAllocHost_v2, WORD(&readable[0]), 64);
    DRIVER(cuMemAllocManaged, WORD(&readable[1]), 64, 1);
    for (size_t i = 0; i < COUNT(readable); i++) {
        *(double *)readable[i] = 1;
        MUST(csl_buffer_borrow(host, readable[i], CSL_F64, 8, NULL, &buffer) ||
             csl_buffer_zero(host, keep(buffer)));
        EXPECT(*(double *)readable[i] == 0);
    }
}

SWEEP(borrowed_pointers_are_checked_with_the_driver, 1) {
    char *device = NULL;
    char *pooled = NULL;
    void *pinned = NULL;
    csl_buffer *buffer;
    DRIVER(cuMemAlloc_v2, WORD(&device), 800);
    DRIVER(cuMemAllocAsync, WORD(&pooled), 800, 0);
    DRIVER(cuMemAllocHost_v2, WORD(&pinned), 800);
    MUST(csl_buffer_borrow(gpu, device + 8, CSL_F64, 99, NULL, &buffer));
    csl_release(buffer);
    MUST(csl_buffer_borrow(gpu, pooled, CSL_F64, 100, NULL, &buffer));
    csl_release(buffer);
    MUST_FAIL(csl_buffer_borrow(gpu, device + 8, CSL_F64, 100, NULL, &buffer), CSL_ERR_ARGUMENT,
              "ends before");
    MUST_FAIL(csl_buffer_borrow(gpu, pooled, CSL_F64, 1 << 24, NULL, &buffer), CSL_ERR_ARGUMENT,
              "ends before");
    MUST_FAIL(csl_buffer_borrow(gpu, pinned, CSL_F64, 1, NULL, &buffer), CSL_ERR_ARGUMENT,
              "not device memory");
    DRIVER(cuMemFree_v2, WORD(device));
    MUST_FAIL(csl_buffer_borrow(gpu, device, CSL_F64, 1, NULL, &buffer), CSL_ERR_ARGUMENT,
              "not device memory");
    DRIVER(cuMemFree_v2, WORD(pooled));
    DRIVER(cuMemFreeHost, WORD(pinned));
}

/* As PyTorch's expandable segments lie: pages 0, 1, 3 and 4 are mapped, and 4 is not opened. */
SWEEP(a_virtual_range_is_borrowed_only_where_it_is_mapped, 1) {
    const int properties[8] = {1, 0, 1};
    const int access[3] = {1, 0, 3};
    size_t page = 0;
    char *range = NULL;
    csl_buffer *buffer;
    DRIVER(cuMemGetAllocationGranularity, WORD(&page), WORD(properties), 0);
    DRIVER(cuMemAddressReserve, WORD(&range), 8 * page);
    for (size_t i = 0; i < 5; i += i == 1 ? 2 : 1) {
        uintptr_t handle = 0;
        DRIVER(cuMemCreate, WORD(&handle), page, WORD(properties));
        DRIVER(cuMemMap, WORD(range + i * page), page, 0, handle);
        if (i < 4)
            DRIVER(cuMemSetAccess, WORD(range + i * page), page, WORD(access), 1);
    }
    MUST(csl_buffer_borrow(gpu, range + 8, CSL_I8, (int64_t)(2 * page - 8), NULL, &buffer));
    MUST(csl_buffer_zero(gpu, keep(buffer)));
    const size_t bad[][2] = {{0, 2 * page + 1}, {0, 4 * page}, {3 * page, 2 * page}};
    for (size_t i = 0; i < COUNT(bad); i++)
        MUST_FAIL(
            csl_buffer_borrow(gpu, range + bad[i][0], CSL_I8, (int64_t)bad[i][1], NULL, &buffer),
            CSL_ERR_ARGUMENT, "not mapped");
}

static bool uses_workspace(void *handle, csl_buffer *workspace, csl_dnvec *x) {
    const void *numbers = csl_buffer_const_raw(csl_dnvec_values(x));
    float sum;
    MUST(csl_buffer_zero(gpu, workspace) || csl_context_synchronize(gpu));
    CUBLAS(cublasSdot_v2, WORD(handle), (uintptr_t)csl_dnvec_get(x).size, WORD(numbers), 1,
           WORD(numbers), 1, WORD(&sum));
    const number *words = download(workspace);
    for (int64_t i = 0; i < csl_buffer_count(workspace); i++)
        if (words[i] != 0)
            return true;
    return false;
}

/* TF32 would round 1 + 2^-12 to 1. */
SWEEP(an_adopted_cublas_handle_keeps_its_settings_and_our_precision, 1) {
    enum { SIZE = 512, TF32 = 3 };
    void *handle = NULL;
    csl_blas *blas;
    csl_buffer *workspace;
    csl_dnvec *x;
    struct host a = host_zeros(SIZE, SIZE);
    EACH_ELEMENT(a, i, j)
    AT(a, i, j) = i == j ? 1 + 0x1p-12 : 0;
    struct dense A = put_dense(&a, vector_layout(CSL_F32));
    struct dense C = put_dense(&a, vector_layout(CSL_F32));
    MUST(csl_dnvec_create(gpu, (int64_t)SIZE * SIZE, csl_dnmat_values(A.matrix), &x) ||
         csl_buffer_create(gpu, CSL_I32, 1 << 20, &workspace));
    CUBLAS(cublasCreate_v2, WORD(&handle));
    CUBLAS(cublasSetWorkspace_v2, WORD(handle), WORD(csl_buffer_raw(keep(workspace))), 4 << 20);
    CUBLAS(cublasSetMathMode, WORD(handle), TF32);
    EXPECT(uses_workspace(handle, workspace, keep(x)));
    MUST(csl_blas_adopt(gpu, NULL, handle, &blas));
    keep(blas);
    for (int round = 0; round < 2; round++, use_new_stream()) {
        int mode = 0;
        MUST(csl_blas_gemm(blas, CSL_OP_NONE, CSL_OP_NONE, csl_real(1), A.matrix, A.matrix,
                           csl_real(0), C.matrix));
        EXPECT(cabs(get_dense(C).at[0] - (1 + 0x1p-11)) < 1e-6);
        CUBLAS(cublasGetMathMode, WORD(handle), WORD(&mode));
        EXPECT(mode == TF32 && uses_workspace(handle, workspace, x));
    }
}

SWEEP(an_adopted_cuda_context_works_and_keeps_to_itself, 1) {
    void *raw = NULL;
    EXPECT(RAW(cuCtxCreate_v2, WORD(&raw), 0, 0) == 0);
    csl_cuda *cuda;
    csl_context *other;
    csl_buffer *buffer;
    MUST(csl_cuda_adopt(NULL, &cuda));
    MUST(csl_context_create(&(csl_context_options){.cuda = keep(cuda)}, &other));
    EXPECT(multiplies(keep(other)) && multiplies(gpu) && current_context() == raw);
    MUST(csl_buffer_create(other, CSL_F32, 4, &buffer));
    MUST_FAIL(csl_buffer_zero(gpu, keep(buffer)), CSL_ERR_ARGUMENT, "another CUDA context");
    void *memory = NULL;
    EXPECT(RAW(cuMemAlloc_v2, WORD(&memory), 16) == 0);
    MUST_FAIL(csl_buffer_borrow(gpu, memory, CSL_F32, 4, NULL, &buffer), CSL_ERR_ARGUMENT,
              "another CUDA context");
    csl_stream *stream;
    MUST_FAIL(csl_stream_borrow(cuda, csl_stream_raw(use_new_stream()), &stream), CSL_ERR_ARGUMENT,
              "another CUDA context");
}

SWEEP(a_handle_is_given_up_and_adopted, 1) {
    csl_context *context;
    void *handle;
    MUST(csl_context_create(&(csl_context_options){.stream = use_new_stream()}, &context));
    MUST(csl_context_give_up(context, &handle));
    csl_release(context);
    MUST(csl_context_adopt(handle, NULL, &context));
    MUST(csl_context_set_pointer_mode(keep(context), CSL_POINTER_DEVICE));
    EXPECT(multiplies(context));
    csl_pointer_mode mode;
    MUST(csl_context_pointer_mode(context, &mode));
    EXPECT(mode == CSL_POINTER_DEVICE);
}

/* Each product reads the one before, so any race between the streams shows in the result. */
SWEEP(work_stays_in_order_across_streams, 3) {
    struct csr a = random_csr(CSL_F64, BAND, 400000, 400000, 1);
    struct host v = host_random(CSL_F64, a.rows, 1, 100);
    csl_spmat *A = put_csr(a, CSL_F64, CSL_I32);
    struct dense x[] = {put_dense(&v, vector_layout(CSL_F64)),
                        put_dense(&v, vector_layout(CSL_F64))};
    csl_stream *streams[] = {use_new_stream(), use_new_stream(), NULL};
    for (int i = 0; i < 12; i++)
        v = csr_product(1, a, CSL_OP_NONE, v, 0, v);
    for (int i = 0; i < 12; i++) {
        MUST(csl_context_set_stream(gpu, streams[i % 3]));
        MUST(
            csl_spmv(gpu, csl_real(1), A, x[i % 2].vector, csl_real(0), x[1 - i % 2].vector, NULL));
    }
    expect_dense(x[0], &v);
}

static void *work_alone(void *right) {
    csl_context *context = NULL;
    *(bool *)right = csl_context_create(NULL, &context) == CSL_OK && multiplies(context);
    csl_release(context);
    return NULL;
}

SWEEP(threads_work_on_their_own_contexts, 1) {
    pthread_t threads[32];
    bool right[32];
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_create(&threads[i], NULL, work_alone, &right[i]);
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < COUNT(threads); i++)
        EXPECT(right[i]);
}

SWEEP(running_out_of_device_memory_passes, 1) {
    csl_buffer *buffer;
    MUST_FAIL(csl_buffer_create(gpu, CSL_F64, (int64_t)1 << 40, &buffer), CSL_ERR_NO_DEVICE_MEMORY,
              "out of GPU memory");
    EXPECT(multiplies(gpu));
}

/* Mixed scalars need a kernel that nothing has loaded yet. */
SWEEP(a_kernel_is_loaded_under_capture, 1) {
    struct host y = {1, 1, (number[]){5}};
    struct dense Y =
        put_dense(&y, (struct dense_layout){CSL_F64, CSL_COLUMN_MAJOR, .batch_count = 1});
    csl_buffer *two = upload(CSL_F64, &(number){2}, 1, 0);
    csl_spvec *x;
    MUST(csl_spvec_create(gpu, 1, 1, upload(CSL_I32, &(number){0}, 1, 0), two, 0, &x));
    keep(x);
    capture_runs();
    MUST_RUN(csl_spvec_axpby(gpu, csl_on_device(two), x, csl_real(3), Y.vector));
    expect_dense(Y, &(struct host){1, 1, (number[]){19}});
}

GPU_TESTS(T(the_host_works_beside_a_gpu_and_refuses_its_memory),
          T(a_virtual_range_is_borrowed_only_where_it_is_mapped),
          T(an_adopted_cublas_handle_keeps_its_settings_and_our_precision),
          T(a_kernel_is_loaded_under_capture), T(the_current_cuda_context_is_left_alone),
          T(borrowed_pointers_are_checked_with_the_driver),
          T(an_adopted_cuda_context_works_and_keeps_to_itself), T(a_handle_is_given_up_and_adopted),
          T(work_stays_in_order_across_streams), T(threads_work_on_their_own_contexts),
          T(running_out_of_device_memory_passes))
