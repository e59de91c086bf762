/* The operations that make a matrix, and the one-call solve. Both sides allocate what they need and
 * free it again. */
#include "operations.h"

#define OFFSETS ((int *)address(csl_spmat_get(b->A).offsets))
#define COLUMNS ((int *)address(csl_spmat_get(b->A).indices))
#define VALUES ((double *)address(csl_spmat_values(b->A)))

static void *held[16];
static size_t held_count;
static csl_spmat *made;

static void *memory(size_t count, size_t size) {
    return held[held_count++] = device_memory(count * size);
}

static void *copy_of(const void *from, int count, size_t size) {
    cudaStream_t stream;
    void *to = memory((size_t)count, size);
    MUST(cusparseGetStream(sparse, &stream));
    MUST(cudaMemcpyAsync(to, from, (size_t)count * size, cudaMemcpyDeviceToDevice, stream));
    return to;
}

static int free_all(void) {
    while (held_count)
        MUST(cudaFree(held[--held_count]));
    return 0;
}

static csl_status dropping(csl_status status) {
    csl_release(made);
    return status;
}

static int to_csc(const struct bench *b) {
    void *values = memory((size_t)b->nnz, 8);
    int *offsets = memory((size_t)b->n + 1, 4);
    int *rows = memory((size_t)b->nnz, 4);
    size_t bytes = 0;
#define TO_CSC                                                                                     \
    sparse, b->n, b->n, b->nnz, VALUES, OFFSETS, COLUMNS, values, offsets, rows, CUDA_R_64F,       \
        CUSPARSE_ACTION_NUMERIC, CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_CSR2CSC_ALG1
    MUST(cusparseCsr2cscEx2_bufferSize(TO_CSC, &bytes));
    MUST(cusparseCsr2cscEx2(TO_CSC, memory(bytes, 1)));
    return free_all();
}

static int to_coo(const struct bench *b) {
    MUST(cusparseXcsr2coo(sparse, OFFSETS, b->nnz, b->n, memory((size_t)b->nnz, 4),
                          CUSPARSE_INDEX_BASE_ZERO));
    copy_of(COLUMNS, b->nnz, 4);
    copy_of(VALUES, b->nnz, 8);
    return free_all();
}

static int from_coo(const struct bench *b) {
    MUST(cusparseXcoo2csr(sparse, address(csl_spmat_get(b->operand).row_indices), b->nnz, b->n,
                          memory((size_t)b->n + 1, 4), CUSPARSE_INDEX_BASE_ZERO));
    copy_of(COLUMNS, b->nnz, 4);
    copy_of(VALUES, b->nnz, 8);
    return free_all();
}

static cusparseSpMatDescr_t unfilled(int size, void **offsets) {
    cusparseSpMatDescr_t c;
    *offsets = memory((size_t)size + 1, 4);
    MUST(cusparseCreateCsr(&c, size, size, 0, *offsets, NULL, NULL, CUSPARSE_INDEX_32I,
                           CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    return c;
}

static void allocate_entries(cusparseSpMatDescr_t c, void *offsets) {
    int64_t sizes[3];
    MUST(cusparseSpMatGetSize(c, &sizes[0], &sizes[1], &sizes[2]));
    void *columns = memory((size_t)sizes[2], 4);
    MUST(cusparseCsrSetPointers(c, offsets, columns, memory((size_t)sizes[2], 8)));
}

static int square(const struct bench *b) {
    void *offsets;
    cusparseSpMatDescr_t c = unfilled(b->n, &offsets);
    cusparseSpGEMMDescr_t state;
    size_t bytes = 0;
#define SQUARE                                                                                     \
    sparse, PLAIN, PLAIN, &one, b->a_d, b->a_d, &zero, c, CUDA_R_64F, CUSPARSE_SPGEMM_DEFAULT, state
    MUST(cusparseSpGEMM_createDescr(&state));
    MUST(cusparseSpGEMM_workEstimation(SQUARE, &bytes, NULL));
    MUST(cusparseSpGEMM_workEstimation(SQUARE, &bytes, memory(bytes, 1)));
    MUST(cusparseSpGEMM_compute(SQUARE, &bytes, NULL));
    MUST(cusparseSpGEMM_compute(SQUARE, &bytes, memory(bytes, 1)));
    allocate_entries(c, offsets);
    MUST(cusparseSpGEMM_copy(SQUARE));
    cusparseSpGEMM_destroyDescr(state);
    cusparseDestroySpMat(c);
    return free_all();
}

static int solve_once(const struct bench *b) {
    cusparseSpSVDescr_t state;
    size_t bytes = 0;
#define SOLVE                                                                                      \
    sparse, PLAIN, &one, b->a_d, b->x_d, b->y_d, CUDA_R_64F, CUSPARSE_SPSV_ALG_DEFAULT, state
    MUST(cusparseSpSV_createDescr(&state));
    MUST(cusparseSpSV_bufferSize(SOLVE, &bytes));
    MUST(cusparseSpSV_analysis(SOLVE, memory(bytes, 1)));
    MUST(cusparseSpSV_solve(SOLVE));
    cusparseSpSV_destroyDescr(state);
    return free_all();
}

#define FACTOR(method)                                                                             \
    do {                                                                                           \
        csr##method##Info_t info;                                                                  \
        MUST(cusparseCreateCsr##method##Info(&info));                                              \
        MUST(cusparseDcsr##method##_bufferSize(FACTORED, &bytes));                                 \
        void *workspace = memory((size_t)bytes, 1);                                                \
        MUST(cusparseDcsr##method##_analysis(FACTORED, CUSPARSE_SOLVE_POLICY_USE_LEVEL,            \
                                             workspace));                                          \
        MUST(cusparseDcsr##method(FACTORED, CUSPARSE_SOLVE_POLICY_USE_LEVEL, workspace));          \
        MUST(cusparseXcsr##method##_zeroPivot(sparse, info, &bytes));                              \
        cusparseDestroyCsr##method##Info(info);                                                    \
    } while (0)
#define FACTORED sparse, b->n, b->nnz, general, values, OFFSETS, COLUMNS, info

double *factor_directly(const struct bench *b, bool cholesky) {
    double *values = copy_of(VALUES, b->nnz, 8);
    held_count--;
    cusparseMatDescr_t general;
    int bytes = 0;
    MUST(cusparseCreateMatDescr(&general));
    if (cholesky)
        FACTOR(ic02);
    else
        FACTOR(ilu02);
    cusparseDestroyMatDescr(general);
    free_all();
    return values;
}

static int to_dense(const struct bench *b) {
    size_t bytes = 0;
    MUST(cusparseSparseToDense_bufferSize(sparse, b->a_d, b->descriptor,
                                          CUSPARSE_SPARSETODENSE_ALG_DEFAULT, &bytes));
    MUST(cusparseSparseToDense(sparse, b->a_d, b->descriptor, CUSPARSE_SPARSETODENSE_ALG_DEFAULT,
                               memory(bytes, 1)));
    return free_all();
}

static int from_dense(const struct bench *b) {
    void *offsets;
    cusparseSpMatDescr_t c = unfilled(b->n, &offsets);
    size_t bytes = 0;
#define FROM_DENSE sparse, b->descriptor, c, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT
    MUST(cusparseDenseToSparse_bufferSize(FROM_DENSE, &bytes));
    void *workspace = memory(bytes, 1);
    MUST(cusparseDenseToSparse_analysis(FROM_DENSE, workspace));
    allocate_entries(c, offsets);
    MUST(cusparseDenseToSparse_convert(FROM_DENSE, workspace));
    cusparseDestroySpMat(c);
    return free_all();
}

/* clang-format off */
PAIR(to_csc, to_csc(b), dropping(csl_spmat_convert(gpu, b->A, CSL_CSC, &made)))
PAIR(to_coo, to_coo(b), dropping(csl_spmat_convert(gpu, b->A, CSL_COO, &made)))
PAIR(from_coo, from_coo(b), dropping(csl_spmat_convert(gpu, b->operand, CSL_CSR, &made)))
PAIR(square, square(b), dropping(csl_spgemm(gpu, csl_real(1), b->A, b->A, NULL, &made)))
PAIR(solve_once, solve_once(b), csl_spsv(gpu, csl_real(1), b->A, b->x, b->y, NULL))
PAIR(ic0, cudaFree(factor_directly(b, true)), dropping(csl_ic0(gpu, b->A, &made)))
PAIR(ilu0, cudaFree(factor_directly(b, false)), dropping(csl_ilu0(gpu, b->A, &made)))
PAIR(to_dense, to_dense(b), csl_spmat_to_dense(gpu, b->A, b->operand))
PAIR(from_dense, from_dense(b), dropping(csl_spmat_from_dense(gpu, b->operand, CSL_CSR, &made)))
/* clang-format on */

void compare_transposing(struct bench *b) {
    COMPARE("CSR to CSC", to_csc);
}

void compare_making(struct bench *b) {
    compare_transposing(b);
    COMPARE("CSR to COO", to_coo);
    MUST(csl_spmat_convert(gpu, b->A, CSL_COO, (csl_spmat **)&b->operand));
    COMPARE("COO to CSR", from_coo);
    COMPARE("SpGEMM", square);
    COMPARE("SpSV, one call", solve_once);
    COMPARE("IC(0)", ic0);
    COMPARE("ILU(0)", ilu0);
    if (b->n > 10000)
        return; /* too large to be dense */
    MUST(csl_dnmat_zeros(gpu, CSL_F64, b->n, b->n, CSL_ROW_MAJOR, (csl_dnmat **)&b->operand));
    b->descriptor = direct_dnmat(b->operand);
    COMPARE("sparse to dense", to_dense);
    COMPARE("dense to sparse", from_dense);
}
