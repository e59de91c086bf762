/* The operations that work in place. The direct side keeps its descriptors and workspace. */
#include "operations.h"

#define SPMV                                                                                       \
    sparse, PLAIN, &one, b->a_d, b->x_d, &zero, b->y_d, CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT
#define SPSV                                                                                       \
    sparse, PLAIN, &one, b->a_d, b->x_d, b->y_d, CUDA_R_64F, CUSPARSE_SPSV_ALG_DEFAULT,            \
        b->descriptor
#define SPSM                                                                                       \
    sparse, PLAIN, PLAIN, &one, b->a_d, b->b_d, b->c_d, CUDA_R_64F, CUSPARSE_SPSM_ALG_DEFAULT,     \
        b->descriptor
#define SDDMM                                                                                      \
    sparse, PLAIN, CUSPARSE_OPERATION_TRANSPOSE, &one, b->b_d, b->c_d, &zero, b->descriptor,       \
        CUDA_R_64F, CUSPARSE_SDDMM_ALG_DEFAULT
#define ONE csl_real(1)
#define ZERO csl_real(0)

static double number;
static int position;
static csl_scalar result;

static csl_status create_again(const struct bench *b) {
    csl_spmat_fields f = csl_spmat_get(b->A);
    csl_spmat *A;
    csl_status status = csl_spmat_create(gpu, &f, &A);
    csl_release(A);
    return status;
}

/* clang-format off */
PAIR(spmv, cusparseSpMV(SPMV, b->workspace), csl_spmv_run(b->plan, ONE, NULL, ZERO, NULL))
PAIR(check, cusparseSpMV(SPMV, b->workspace), create_again(b))
PAIR(spsv, cusparseSpSV_solve(SPSV), csl_spsv_run(b->plan, ONE, NULL, NULL))
PAIR(spsm, cusparseSpSM_solve(SPSM), csl_spsm_run(b->plan, ONE, NULL, NULL))
PAIR(sddmm, cusparseSDDMM(SDDMM, b->workspace), csl_sddmm_run(b->plan, ONE, NULL, NULL, ZERO))
PAIR(spmm_op, cusparseSpMMOp(b->descriptor, b->workspace), csl_spmm_op_run(b->plan, NULL))

PAIR(axpby, cusparseAxpby(sparse, &one, b->descriptor, &zero, b->y_d),
     csl_spvec_axpby(gpu, ONE, b->operand, ZERO, b->y))
PAIR(gather, cusparseGather(sparse, b->y_d, b->descriptor), csl_spvec_gather(gpu, b->y, b->operand))
PAIR(scatter, cusparseScatter(sparse, b->descriptor, b->y_d), csl_spvec_scatter(gpu, b->operand, b->y))
PAIR(rot, cusparseRot(sparse, &zero, &one, b->descriptor, b->y_d),
     csl_spvec_rot(gpu, ZERO, ONE, b->operand, b->y))
PAIR(spvv, cusparseSpVV(sparse, PLAIN, b->descriptor, b->y_d, &number, CUDA_R_64F, b->workspace),
     csl_spvec_dot(gpu, CSL_OP_NONE, b->operand, b->y, &result))

PAIR(axpy, cublasDaxpy(dense, b->n, &one, b->xs, 1, b->ys, 1), csl_blas_axpy(blas, ONE, b->x, b->y, NULL))
PAIR(scal, cublasDscal(dense, b->n, &(double){-1}, b->ys, 1), csl_blas_scal(blas, csl_real(-1), b->y, NULL))
PAIR(copy, cublasDcopy(dense, b->n, b->xs, 1, b->ys, 1), csl_blas_copy(blas, b->x, b->y, NULL))
PAIR(swap, cublasDswap(dense, b->n, b->xs, 1, b->ys, 1), csl_blas_swap(blas, b->x, b->y, NULL))
PAIR(multiply, cublasDdgmm(dense, CUBLAS_SIDE_LEFT, b->n, 1, b->xs, b->n, b->ys, 1, b->zs, b->n),
     csl_blas_multiply(blas, b->x, b->y, b->z, NULL))
PAIR(dot, cublasDdot(dense, b->n, b->xs, 1, b->ys, 1, &number),
     csl_blas_dot(blas, CSL_OP_NONE, b->x, b->y, &result, NULL))
PAIR(nrm2, cublasDnrm2(dense, b->n, b->xs, 1, &number), csl_blas_nrm2(blas, b->x, &result, NULL))
PAIR(asum, cublasDasum(dense, b->n, b->xs, 1, &number), csl_blas_asum(blas, b->x, &result, NULL))
PAIR(iamax, cublasIdamax(dense, b->n, b->xs, 1, &position), csl_blas_iamax(blas, b->x, &result, NULL))
PAIR(gemm, cublasDgemm(dense, CUBLAS_OP_T, CUBLAS_OP_N, 8, 8, b->n, &one, address(csl_dnmat_values(b->B)),
                       b->n, address(csl_dnmat_values(b->C)), b->n, &zero, b->zs, 8),
     csl_blas_gemm(blas, CSL_OP_TRANSPOSE, CSL_OP_NONE, ONE, b->B, b->C, ZERO, b->operand))
/* clang-format on */

static void compare_borrowed(const char *name, struct bench *b, timed *direct, timed *ours) {
    csl_stream *own;
    csl_stream *borrowed;
    MUST(csl_context_stream(gpu, &own) ||
         csl_stream_borrow(csl_context_cuda(gpu), csl_stream_raw(own), &borrowed) ||
         csl_context_set_stream(gpu, borrowed));
    compare(name, b, direct, ours);
    MUST(csl_context_set_stream(gpu, own));
}

static void compare_plans(struct bench *b) {
    size_t bytes = 0;
    MUST(cusparseSpMV_bufferSize(SPMV, &bytes));
    b->workspace = device_memory(bytes);
    MUST(csl_spmv_plan(gpu, b->A, b->x, b->y, &(csl_product_options){.algorithm = CSL_ALG_DEFAULT},
                       &b->plan));
    COMPARE("SpMV plan, held to the default algorithm", spmv);
    MUST(cusparseSpMV_preprocess(SPMV, b->workspace));
    MUST(csl_spmv_plan(gpu, b->A, b->x, b->y, NULL, &b->plan));
    COMPARE("SpMV plan, against a preprocessed call", spmv);
    compare_borrowed("the same on a borrowed stream", b, spmv_direct, spmv_ours);
    b->a_d = direct_spmat(b->A);
    COMPARE("structure check, against one SpMV", check);

    MUST(cusparseSpSV_createDescr((cusparseSpSVDescr_t *)&b->descriptor));
    MUST(cusparseSpSV_bufferSize(SPSV, &bytes));
    MUST(cusparseSpSV_analysis(SPSV, device_memory(bytes)));
    MUST(csl_spsv_plan(gpu, b->A, b->x, b->y, NULL, &b->plan));
    COMPARE("SpSV plan", spsv);

    MUST(cusparseSpSM_createDescr((cusparseSpSMDescr_t *)&b->descriptor));
    MUST(cusparseSpSM_bufferSize(SPSM, &bytes));
    MUST(cusparseSpSM_analysis(SPSM, device_memory(bytes)));
    MUST(csl_spsm_plan(gpu, b->A, b->B, b->C, NULL, &b->plan));
    COMPARE("SpSM plan", spsm);

    csl_spmat *sampled = upload_matrix(b->m, CSL_F64, CSL_I32);
    b->descriptor = direct_spmat(sampled);
    MUST(cusparseSDDMM_bufferSize(SDDMM, &bytes));
    b->workspace = device_memory(bytes);
    MUST(cusparseSDDMM_preprocess(SDDMM, b->workspace));
    MUST(csl_sddmm_plan(gpu, b->B, b->C, sampled, &(csl_product_options){.op_b = CSL_OP_TRANSPOSE},
                        &b->plan));
    COMPARE("SDDMM plan", sddmm);
    compare_borrowed("SDDMM plan, on a borrowed stream", b, sddmm_direct, sddmm_ours);

    MUST(csl_spmm_op_plan(gpu, b->A, b->B, b->C, NULL, &b->plan));
    b->descriptor = csl_spmm_op_raw(b->plan);
    b->workspace = device_memory(csl_spmm_op_workspace_size(b->plan));
    COMPARE("SpMMOp plan", spmm_op);
}

static void compare_sparse_vectors(struct bench *b) {
    int count = b->n / 4;
    int *indices = allocate((size_t)count, sizeof *indices);
    for (int k = 0; k < count; k++)
        indices[k] = 4 * k + k % 3;
    csl_buffer *index_buffer;
    size_t bytes = 0;
    MUST(csl_buffer_from_host(gpu, CSL_ARRAY(indices, count), &index_buffer));
    free(indices);
    MUST(csl_spvec_create(gpu, b->n, count, index_buffer, csl_dnvec_values(b->z), 0,
                          (csl_spvec **)&b->operand));
    MUST(cusparseCreateSpVec((cusparseSpVecDescr_t *)&b->descriptor, b->n, count,
                             address(index_buffer), b->zs, CUSPARSE_INDEX_32I,
                             CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    MUST(
        cusparseSpVV_bufferSize(sparse, PLAIN, b->descriptor, b->y_d, &number, CUDA_R_64F, &bytes));
    b->workspace = device_memory(bytes);
    COMPARE("sparse axpby", axpby);
    COMPARE("gather", gather);
    COMPARE("scatter", scatter);
    COMPARE("rot", rot);
    COMPARE("sparse dot", spvv);
}

void compare_repeated(struct bench *b) {
    compare_plans(b);
    compare_sparse_vectors(b);
    COMPARE("axpy", axpy);
    COMPARE("scal", scal);
    COMPARE("copy", copy);
    COMPARE("swap", swap);
    COMPARE("element-wise multiply", multiply);
    COMPARE("dot", dot);
    COMPARE("nrm2", nrm2);
    COMPARE("asum", asum);
    COMPARE("iamax", iamax);
    const csl_dnmat_fields small = {8, 8, CSL_COLUMN_MAJOR, .values = csl_dnvec_values(b->z)};
    MUST(csl_dnmat_create(gpu, &small, (csl_dnmat **)&b->operand));
    COMPARE("gemm", gemm);
}
