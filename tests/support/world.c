#include "support/world.h"

enum { SIZE = 32 }; /* rows that take the workarounds for tiles */

#define ONE csl_real(1)
#define ZERO csl_real(0)

/* A diagonal matrix, from triplets in reverse with one repeated. */
bool make_operands(struct world *w, const csl_context_options *options) {
    int at[SIZE + 1] = {0};
    double values[SIZE + 1];
    for (int i = 0; i <= SIZE; i++) {
        at[i] = (2 * SIZE - 1 - i) % SIZE;
        values[i] = 1;
    }
    return csl_context_create(options, &w->context) ||
           csl_stream_create(csl_context_cuda(w->context), &w->stream) ||
           csl_context_set_stream(w->context, w->stream) ||
           csl_csr_from_triplets(w->context, SIZE, SIZE, CSL_ARRAY(at, SIZE + 1),
                                 CSL_ARRAY(at, SIZE + 1), CSL_ARRAY(values, SIZE + 1),
                                 &w->matrix) ||
           csl_buffer_upload(w->context, csl_spmat_values(w->matrix), CSL_ARRAY(values, SIZE)) ||
           csl_dnvec_from_host(w->context, CSL_ARRAY(values, SIZE), &w->in) ||
           csl_dnvec_zeros(w->context, CSL_F64, SIZE, &w->out) ||
           csl_dnmat_zeros(w->context, CSL_F64, SIZE, 2, CSL_ROW_MAJOR, &w->left) ||
           csl_dnmat_zeros(w->context, CSL_F64, SIZE, 2, CSL_COLUMN_MAJOR, &w->right) ||
           csl_dnmat_zeros(w->context, CSL_F64, SIZE, SIZE, CSL_ROW_MAJOR, &w->square);
}

bool use_plans(struct world *w) {
    const csl_product_options transposed = {CSL_OP_TRANSPOSE};
    csl_context *c = w->context;
    csl_plan **p = w->plans;
    return csl_spmv_plan(c, w->matrix, w->in, w->out, &transposed, &p[0]) ||
           csl_spmm_plan(c, w->matrix, w->left, w->right, &transposed, &p[1]) ||
           csl_spsv_plan(c, w->matrix, w->in, w->out, NULL, &p[2]) ||
           csl_spsm_plan(c, w->matrix, w->left, w->right, NULL, &p[3]) ||
           csl_sddmm_plan(c, w->left, w->right, w->matrix,
                          &(csl_product_options){.op_b = CSL_OP_TRANSPOSE}, &p[4]) ||
           csl_spmv_run(p[0], ONE, NULL, ZERO, NULL) || csl_spmm_run(p[1], ONE, NULL, ZERO, NULL) ||
           csl_sddmm_run(p[4], ONE, NULL, NULL, ONE) || csl_spsv_run(p[2], ONE, NULL, NULL) ||
           csl_spsm_run(p[3], ONE, NULL, NULL) ||
           csl_buffer_copy(c, csl_spmat_values(w->matrix), csl_dnvec_values(w->in)) ||
           csl_context_synchronize(c);
}

bool use_custom_operators(struct world *w) {
    return csl_spmm_op_plan(w->context, w->matrix, w->left, w->right, NULL, &w->plans[5]) ||
           csl_spmm_op_run(w->plans[5], NULL);
}

bool make_matrices(struct world *w) {
    csl_context *c = w->context;
    return csl_spmat_convert(c, w->matrix, CSL_COO, &w->made[0]) ||
           csl_spmat_transpose(c, w->matrix, CSL_OP_TRANSPOSE, &w->made[1]) ||
           csl_spgemm(c, ONE, w->matrix, w->matrix, NULL, &w->made[2]) ||
           csl_ic0(c, w->matrix, &w->made[3]) || csl_ilu0(c, w->matrix, &w->made[4]) ||
           csl_spmat_to_dense(c, w->matrix, w->square) ||
           csl_spmat_from_dense(c, w->square, CSL_CSC, &w->made[5]) ||
           csl_spmat_diagonal(c, w->matrix, &w->diagonal);
}

bool use_vectors(struct world *w) {
    csl_context *c = w->context;
    csl_scalar result = ZERO;
    csl_spmat_fields f = csl_spmat_get(w->matrix);
    return csl_spmv(c, csl_on_device(f.values), w->matrix, w->in, ZERO, w->out, NULL) ||
           csl_spvec_create(c, SIZE, SIZE, f.indices, f.values, 0, &w->sparse) ||
           csl_spvec_axpby(c, ONE, w->sparse, ONE, w->out) ||
           csl_spvec_rot(c, ONE, ZERO, w->sparse, w->out) ||
           csl_spvec_dot(c, CSL_OP_NONE, w->sparse, w->out, &result) ||
           csl_blas_create(c, NULL, &w->blas) ||
           csl_blas_axpy(w->blas, csl_on_device(f.values), w->in, w->out, NULL) ||
           csl_blas_nrm2(w->blas, w->in, &result, NULL) ||
           csl_blas_gemm(w->blas, CSL_OP_NONE, CSL_OP_NONE, ONE, w->square, w->left, ZERO,
                         w->right);
}

void release_all(const struct world *w) {
    void *objects[sizeof *w / sizeof(void *)];
    memcpy((void *)objects, w, sizeof *w);
    for (size_t i = 0; i < COUNT(objects); i++)
        csl_release(objects[i]);
}
