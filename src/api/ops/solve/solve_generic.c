/* Solving with SpSV and SpSM, whose analysis copies the values. */
#include "api/core/defects.h"
#include "api/core/launch.h"
#include "api/core/room.h"
#include "api/ops/solve/solve.h"

#define SPSV_ARGUMENTS(s, alpha)                                                                   \
    csl_nv_op((s)->op), alpha, (s)->a.raw, (s)->b.descriptor.raw, (s)->c.descriptor.raw,           \
        csl_nv_type((s)->c.view.type), NV_CUSPARSE_SPSV_ALG_DEFAULT, (s)->analysis.raw
#define SPSM_ARGUMENTS(s, alpha)                                                                   \
    csl_nv_op((s)->op), csl_nv_op((s)->b.op), alpha, (s)->a.raw, (s)->b.descriptor.raw,            \
        (s)->c.descriptor.raw, csl_nv_type((s)->c.view.type), NV_CUSPARSE_SPSM_ALG_DEFAULT,        \
        (s)->analysis.raw

static bool is_doubled(const struct csl_solve *s) {
    return s->plan.operands.matrix->fields.rows == 1 &&
           csl_has_defect(s->plan.context, CSL_DEFECT_SOLVE_OF_SIZE_ONE);
}

/* Turns [a] into diag(a, a). The operands' stages have the second row. */
static csl_status double_matrix(struct csl_solve *s) {
    csl_context *context = s->plan.context;
    const csl_spmat *A = s->plan.operands.matrix;
    struct csl_sparse doubled = {{.rows = 2,
                                  .cols = 2,
                                  .nnz = 2,
                                  .batch_count = 1,
                                  .triangle = s->sparse.fields.triangle,
                                  .diagonal = s->sparse.fields.diagonal},
                                 .is_copy = true,
                                 .conjugate =
                                     s->sparse.conjugate || s->op == CSL_OP_CONJUGATE_TRANSPOSE,
                                 .stamp = csl_values_stamp(A)};
    csl_sparse_move(&s->sparse, &doubled);
    s->op = CSL_OP_NONE;
    csl_spmat_fields *f = &s->sparse.fields;
    CSL_TRY(csl_new_indices(context, CSL_I32, NULL, 3, 0, &f->offsets));
    CSL_TRY(csl_new_indices(context, CSL_I32, NULL, 2, 0, &f->indices));
    if (s->stands_in)
        return csl_buffer_create(context, csl_spmat_type(A), 2, &f->values);
    CSL_TRY(csl_buffer_create(context, CSL_I32, 2, &s->sparse.map));
    return csl_sparse_fill(context, A, &s->sparse);
}

static csl_status open_port(struct csl_solve *s, struct csl_port *port,
                            const struct csl_view *view) {
    csl_context *context = s->plan.context;
    port->spare_row = is_doubled(s);
    CSL_TRY(csl_port_open(context, port, view,
                          port->spare_row ? CSL_STAGE_COLUMN_MAJOR : CSL_IN_PLACE));
    return csl_port_describe_taller(context, port, s->sparse.fields.rows, s->vectors,
                                    port->view.row_major != s->c.view.row_major);
}

static csl_status analyse(struct csl_solve *s, const struct csl_view *b, const struct csl_view *c) {
    const void *one = csl_one(c->type);
    csl_context *context = s->plan.context;
    csl_library *library = context->library;
    size_t bytes = 0;
    if (is_doubled(s))
        CSL_TRY(double_matrix(s));
    CSL_TRY(csl_fields_describe(library, &s->sparse.fields, &s->a));
    CSL_TRY(open_port(s, &s->c, c));
    CSL_TRY(open_port(s, &s->b, b));
    if (s->vectors) {
        CSL_TRY(CSL_CALL(library, cusparseSpSV_createDescr,
                         CSL_INTO(&s->analysis, library, cusparseSpSV_destroyDescr)));
        CSL_TRY(
            CSL_SPARSE_WITH_ROOM(context, cusparseSpSV_bufferSize, SPSV_ARGUMENTS(s, one), &bytes));
    } else {
        CSL_TRY(CSL_CALL(library, cusparseSpSM_createDescr,
                         CSL_INTO(&s->analysis, library, cusparseSpSM_destroyDescr)));
        CSL_TRY(
            CSL_SPARSE_WITH_ROOM(context, cusparseSpSM_bufferSize, SPSM_ARGUMENTS(s, one), &bytes));
    }
    CSL_TRY(csl_allocate_bytes(context, bytes, &s->workspace));
    void *workspace = csl_pointer(s->workspace);
    CSL_TRY(csl_require_room(context, 0));
    return CSL_IN_ANNEX(context, s->detour,
                        s->vectors ? CSL_CALL(context->library, cusparseSpSV_analysis, handle,
                                              SPSV_ARGUMENTS(s, one), workspace)
                                   : CSL_CALL(context->library, cusparseSpSM_analysis, handle,
                                              SPSM_ARGUMENTS(s, one), workspace));
}

static csl_status update(struct csl_solve *s) {
    csl_context *context = s->plan.context;
    unsigned id = s->vectors ? CSL_ID_cusparseSpSV_updateMatrix : CSL_ID_cusparseSpSM_updateMatrix;
    return CSL_IN_ANNEX(context, s->detour,
                        CSL_CALL_LIKE(context->library, cusparseSpSV_updateMatrix, id, handle,
                                      s->analysis.raw, csl_pointer(s->sparse.fields.values),
                                      NV_CUSPARSE_SPSV_UPDATE_GENERAL));
}

static csl_status apply(struct csl_solve *s, const void *alpha) {
    csl_context *context = s->plan.context;
    return CSL_IN_ANNEX(
        context, s->detour,
        s->vectors
            ? CSL_CALL(context->library, cusparseSpSV_solve, handle, SPSV_ARGUMENTS(s, alpha))
            : CSL_CALL(context->library, cusparseSpSM_solve, handle, SPSM_ARGUMENTS(s, alpha)));
}

const struct csl_solver csl_generic_solver = {"", analyse, update, apply};
