/* The back end that makes one cuSPARSE call on A's own arrays. */
#include "api/core/defects.h"
#include "api/core/room.h"
#include "api/ops/product/recipe.h"
#include "api/prepare/sparse.h"
#include "base/text.h"

struct state {
    bool as_vectors, preprocessed;
    const char *who;
    csl_algorithm asked;
    int op, algorithm; /* cuSPARSE's numbers */
    struct csl_sparse sparse;
    struct csl_descriptor a;
    struct csl_port b, c;
    csl_buffer *workspace;
};

int csl_nv_algorithm(csl_format format, bool vectors, csl_algorithm algorithm) {
    static const int numbers[2][2][4] = {
        {{NV_CUSPARSE_SPMM_CSR_ALG1, NV_CUSPARSE_SPMM_CSR_ALG2, NV_CUSPARSE_SPMM_CSR_ALG3, -1},
         {NV_CUSPARSE_SPMM_COO_ALG1, NV_CUSPARSE_SPMM_COO_ALG2, NV_CUSPARSE_SPMM_COO_ALG3,
          NV_CUSPARSE_SPMM_COO_ALG4}},
        {{NV_CUSPARSE_SPMV_CSR_ALG1, NV_CUSPARSE_SPMV_CSR_ALG2, -1, -1},
         {NV_CUSPARSE_SPMV_COO_ALG1, NV_CUSPARSE_SPMV_COO_ALG2, -1, -1}},
    };
    /* The other formats have one algorithm, which is their default. */
    bool has_several = csl_formats[format].entrywise;
    if (algorithm <= CSL_ALG_DEFAULT || (!has_several && algorithm == CSL_ALG1))
        return vectors ? NV_CUSPARSE_SPMV_ALG_DEFAULT : NV_CUSPARSE_SPMM_ALG_DEFAULT;
    return has_several ? numbers[vectors][format == CSL_COO][algorithm - CSL_ALG1] : -1;
}

/* Calls a function like cusparseSpMV or cusparseSpMM, whichever serves. */
static csl_status call(const struct state *s, csl_context *context, unsigned for_vectors,
                       unsigned for_matrices, const void *alpha, const void *beta, void *last) {
    int type = csl_nv_type(csl_compute_type(s->c.view.type));
    CSL_TRY(CSL_REQUIRE_ROOM_ONCE(context, for_vectors, s->op, s->algorithm, s->preprocessed,
                                  csl_sparse_kind(&s->sparse), csl_port_kind(&s->b),
                                  csl_port_kind(&s->c)));
    if (s->as_vectors)
        return CSL_CALL_LIKE(context->library, cusparseSpMV, for_vectors, context->handle, s->op,
                             alpha, s->a.raw, s->b.descriptor.raw, beta, s->c.descriptor.raw, type,
                             s->algorithm, last);
    return CSL_CALL_LIKE(context->library, cusparseSpMM, for_matrices, context->handle, s->op,
                         csl_nv_op(s->b.op), alpha, s->a.raw, s->b.descriptor.raw, beta,
                         s->c.descriptor.raw, type, s->algorithm, last);
}

/* B in another order than C goes in as a transpose, which only the plain kernels take. Every
 * release wants one batch count, so a single A or B goes in as a batch with a stride of 0. */
static csl_status describe_operands(struct state *s, csl_plan *plan, const struct csl_facts *t) {
    csl_context *context = plan->context;
    bool staged = !s->as_vectors && t->b.row_major != t->c.row_major &&
                  (!csl_traits(&t->a)->entrywise || t->b.rows == 1);
    s->b.needs_alignment = s->c.needs_alignment = csl_has_defect(
        context, s->as_vectors ? CSL_DEFECT_VECTOR_ALIGNMENT : CSL_DEFECT_MATRIX_ALIGNMENT);
    CSL_TRY(
        csl_port_open(context, &s->b, &t->b, staged ? csl_stage_as(t->c.row_major) : CSL_IN_PLACE));
    CSL_TRY(csl_port_open(context, &s->c, &t->c, CSL_IN_PLACE));
    CSL_TRY(csl_port_describe(context, &s->b, s->as_vectors,
                              !s->as_vectors && s->b.view.row_major != t->c.row_major));
    CSL_TRY(csl_port_describe(context, &s->c, s->as_vectors, false));
    if (t->b.batch_count < t->c.batch_count)
        CSL_TRY(CSL_CALL(context->library, cusparseDnMatSetStridedBatch, s->b.descriptor.raw,
                         (int)t->c.batch_count, 0));
    csl_sparse_share(plan->operands.matrix, &s->sparse);
    s->sparse.fields.batch_count = t->c.batch_count;
    return csl_fields_describe(context->library, &s->sparse.fields, &s->a);
}

static csl_status build(void *state, csl_plan *plan, const struct csl_facts *t,
                        const struct csl_recipe *recipe) {
    (void)recipe;
    struct state *s = state;
    csl_context *context = plan->context;
    const void *one = csl_one(csl_compute_type(t->c.type));
    size_t bytes = 0;
    s->who = t->capability ? "cuSPARSE" : "the host's stand-in for cuSPARSE";
    s->as_vectors = t->c.cols == 1;
    s->asked = s->as_vectors == t->vectors ? t->algorithm : CSL_ALG_DEFAULT;
    s->algorithm = csl_nv_algorithm(t->a.format, s->as_vectors, s->asked);
    s->op = csl_nv_op(!csl_runs_across(t->a.format, t->op) ? CSL_OP_NONE
                      : t->op                              ? t->op
                                                           : CSL_OP_TRANSPOSE);
    CSL_TRY(csl_plan_make_slots(plan));
    CSL_TRY(describe_operands(s, plan, t));
    CSL_TRY(call(s, context, CSL_ID_cusparseSpMV_bufferSize, CSL_ID_cusparseSpMM_bufferSize, one,
                 one, &bytes));
    CSL_TRY(csl_allocate_bytes(context, bytes, &s->workspace));
    s->preprocessed = t->lasting && s->as_vectors && t->algorithm != CSL_ALG_DEFAULT &&
                      csl_traits(&t->a)->compressed &&
                      csl_function_or_null(context->library, CSL_ID_cusparseSpMV_preprocess);
    return s->preprocessed ? call(s, context, CSL_ID_cusparseSpMV_preprocess, 0, one, one,
                                  csl_pointer(s->workspace))
                           : CSL_OK;
}

static csl_status run(void *state, csl_plan *plan, const struct csl_run *run,
                      struct csl_scalars *scalars) {
    struct state *s = state;
    csl_context *context = plan->context;
    CSL_TRY(csl_sparse_follow(context, plan->operands.matrix, &s->sparse, &s->a));
    CSL_TRY(csl_port_load(context, &s->b, &run->views[0], true));
    CSL_TRY(csl_port_load(context, &s->c, &run->views[1], true));
    CSL_TRY(csl_scalars_apply(context, scalars, plan->scalar_slots));
    CSL_TRY(call(s, context, CSL_ID_cusparseSpMV, CSL_ID_cusparseSpMM, scalars->at[0],
                 scalars->at[1], csl_pointer(s->workspace)));
    return csl_port_unload(context, &s->c, &run->views[1]);
}

static size_t bytes(const void *state) {
    const struct state *s = state;
    return csl_held_bytes(s->workspace) + csl_held_bytes(s->b.stage) + csl_held_bytes(s->c.stage);
}

static void describe(const void *state, char *text, size_t size) {
    const struct state *s = state;
    csl_append(text, size, "%s, on A's own arrays", s->who);
    if (s->asked > CSL_ALG_DEFAULT)
        csl_append(text, size, ", ALG%d", (int)s->asked - CSL_ALG_DEFAULT);
    csl_append(text, size, "%s%s", s->preprocessed ? ", preprocessed" : "",
               s->b.always_staged ? ", B staged" : "");
}

static void free_state(void *state) {
    struct state *s = state;
    csl_release(s->workspace);
    csl_port_close(&s->b);
    csl_port_close(&s->c);
    csl_descriptor_free(&s->a);
    csl_sparse_free(&s->sparse);
}

const struct csl_backend csl_by_cusparse = {
    sizeof(struct state), build, run, bytes, describe, free_state};
