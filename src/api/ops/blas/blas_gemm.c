/* cuBLAS's matrix product, for operands in either order. */
#include "api/operands/dense.h"
#include "api/ops/blas/blas.h"
#include "api/prepare/port.h"

#include <limits.h>

static csl_status check_matrix(const csl_context *context, csl_dnmat *matrix, const char *name) {
    CSL_TRY(csl_check_dense(context, CSL_DENSE(matrix), name));
    const csl_dnmat_fields *f = &matrix->dense.fields;
    CSL_REQUIRE(f->batch_count == 1, "%s is a batch, which only SpMM takes", name);
    CSL_REQUIRE(csl_is_standard(f->values->type), "%s is %s, but must be f32, f64, c32 or c64",
                name, csl_type_name(f->values->type));
    if (f->rows > INT_MAX || f->cols > INT_MAX || f->ld > INT_MAX)
        return CSL_FAIL(CSL_ERR_UNSUPPORTED, "a size or the ld of %s is 2^31 or more", name);
    return CSL_OK;
}

/* To cuBLAS a row-major matrix is a transposed one. It can conjugate only while it transposes, so
 * a column-major one that is to be conjugated is staged. */
static csl_status present(csl_context *context, struct csl_view *view, struct csl_port *port,
                          int *op) {
    if (view->conjugate && !view->row_major && !csl_view_is_empty(view)) {
        CSL_REQUIRE(!context->capturing, "under capture, an operand that is conjugated must have "
                                         "the same order as C");
        CSL_TRY(csl_port_open(context, port, view, CSL_IN_PLACE));
        CSL_TRY(csl_port_load(context, port, view, true));
        *view = port->view;
    }
    *op = NV_CUBLAS_OP_N;
    if (view->row_major)
        *op = view->conjugate ? NV_CUBLAS_OP_C : NV_CUBLAS_OP_T;
    return CSL_OK;
}

static csl_status multiply(csl_blas *blas, struct csl_view a, struct csl_view b, struct csl_view c,
                           struct csl_scalars *scalars) {
    csl_context *context = blas->context;
    CSL_AUTO_PORT a_port = {0};
    CSL_AUTO_PORT b_port = {0};
    int op_a;
    int op_b;
    CSL_TRY(present(context, &a, &a_port, &op_a));
    CSL_TRY(present(context, &b, &b_port, &op_b));
    CSL_TRY(csl_scalars_unite(context, scalars, context->scalar_slots));
    int64_t kind = csl_magnitude(c.rows) << 16 | csl_magnitude(c.cols) << 10 |
                   csl_magnitude(a.cols) << 4 | op_a << 2 | op_b;
    return CSL_BLAS(blas, scalars->on_device[0], kind, c.type, gemm_v2, op_a, op_b, (int)c.rows,
                    (int)c.cols, (int)a.cols, scalars->at[0], (void *)(uintptr_t)a.address,
                    (int)a.ld, (void *)(uintptr_t)b.address, (int)b.ld, scalars->at[1],
                    (void *)(uintptr_t)c.address, (int)c.ld);
}

csl_status csl_blas_gemm(csl_blas *blas, csl_op op_a, csl_op op_b, csl_scalar alpha, csl_dnmat *A,
                         csl_dnmat *B, csl_scalar beta, csl_dnmat *C) {
    CSL_REQUIRE_ENUM(op_a, CSL_OP_CONJUGATE_TRANSPOSE);
    CSL_REQUIRE_ENUM(op_b, CSL_OP_CONJUGATE_TRANSPOSE);
    CSL_BLAS_ENTER(blas, CSL_QUEUES);
    csl_context *context = blas->context;
    CSL_TRY(check_matrix(context, A, "A"));
    CSL_TRY(check_matrix(context, B, "B"));
    CSL_TRY(check_matrix(context, C, "C"));
    struct csl_view a = csl_view_of(&A->dense, op_a);
    struct csl_view b = csl_view_of(&B->dense, op_b);
    struct csl_view c = csl_view_of(&C->dense, CSL_OP_NONE);
    struct csl_extent written = csl_dense_extent(&C->dense);
    struct csl_scalars scalars;
    CSL_TRY(csl_require_type("B", b.type, a.type));
    CSL_TRY(csl_require_type("C", c.type, a.type));
    CSL_TRY(csl_require_shape(&b, "op(B)", a.cols, b.cols, "op(A)"));
    CSL_TRY(csl_require_shape(&c, "C", a.rows, b.cols, "the product"));
    CSL_TRY(csl_require_apart(written, "C", csl_dense_extent(&A->dense), "A"));
    CSL_TRY(csl_require_apart(written, "C", csl_dense_extent(&B->dense), "B"));
    CSL_TRY(csl_scalars_of(context, &scalars, alpha, beta, c.type, written));
    if (csl_view_is_empty(&c))
        return CSL_OK;
    csl_count_write(context, C->dense.fields.values);
    /* cuBLAS writes column-major, so a row-major C is had as the product of the transposes. */
    if (c.row_major)
        return multiply(blas, csl_view_transposed(b), csl_view_transposed(a),
                        csl_view_transposed(c), &scalars);
    return multiply(blas, a, b, c, &scalars);
}
