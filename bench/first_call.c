/* Prints the milliseconds from the start of a program to the end of its first SpMV, after CUDA
 * itself has started. The arguments are "direct" or "ours", and the number of a matrix. */
#include "device.h"

#include <string.h>

static void *copy_of(const void *from, int count, size_t size) {
    void *to = device_memory((size_t)count * size);
    MUST(cudaMemcpy(to, from, (size_t)count * size, cudaMemcpyHostToDevice));
    return to;
}

static void directly(const struct matrix *m, double *v) {
    const double scalars[] = {1, 0};
    cusparseSpMatDescr_t A;
    cusparseDnVecDescr_t x;
    cusparseDnVecDescr_t y;
    size_t bytes;
    void *result = device_memory((size_t)m->rows * sizeof *v);
    MUST(cusparseCreate(&sparse));
    MUST(cusparseCreateCsr(
        &A, m->rows, m->cols, m->nnz, copy_of(m->offsets, m->rows + 1, sizeof(int)),
        copy_of(m->columns, m->nnz, sizeof(int)), copy_of(m->values, m->nnz, sizeof *v),
        CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    MUST(cusparseCreateDnVec(&x, m->cols, copy_of(v, m->cols, sizeof *v), CUDA_R_64F));
    MUST(cusparseCreateDnVec(&y, m->rows, result, CUDA_R_64F));
#define SPMV                                                                                       \
    sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &scalars[0], A, x, &scalars[1], y, CUDA_R_64F,       \
        CUSPARSE_SPMV_ALG_DEFAULT
    MUST(cusparseSpMV_bufferSize(SPMV, &bytes));
    MUST(cusparseSpMV(SPMV, device_memory(bytes)));
    MUST(cudaMemcpy(v, result, (size_t)m->rows * sizeof *v, cudaMemcpyDeviceToHost));
}

static void by_us(const struct matrix *m, double *v) {
    csl_spmat *A;
    csl_dnvec *x;
    csl_dnvec *y;
    MUST(csl_context_create(NULL, &gpu) ||
         csl_csr_from_host(gpu, m->rows, m->cols, CSL_ARRAY(m->offsets, m->rows + 1),
                           CSL_ARRAY(m->columns, m->nnz), CSL_ARRAY(m->values, m->nnz), &A) ||
         csl_dnvec_from_host(gpu, CSL_ARRAY(v, m->cols), &x) ||
         csl_dnvec_zeros(gpu, CSL_F64, m->rows, &y) ||
         csl_spmv(gpu, csl_real(1), A, x, csl_real(0), y, NULL) ||
         csl_dnvec_to_host(gpu, y, CSL_ARRAY(v, m->rows)));
}

int main(int argc, char **argv) {
    if (argc != 3)
        errx(2, "usage: %s direct|ours MATRIX", argv[0]);
    const struct matrix *m = matrix_at(strtoul(argv[2], NULL, 10) % BASELINES);
    double *v = allocate((size_t)m->rows, sizeof *v);
    if (cudaFree(NULL))
        errx(77, "skipped: CUDA does not start");
    double start = microseconds();
    (strcmp(argv[1], "direct") == 0 ? directly : by_us)(m, v);
    printf("%s\t%.1f\n", m->name, (microseconds() - start) / 1000);
    free(v);
    return 0;
}
