#include "api/ops/product/route.h"
#include "api/core/defects.h"
#include "base/text.h"

enum step { MEASURE, PREPROCESS, MULTIPLY };

struct call {
    enum step step;
    const void *alpha, *beta;
    size_t bytes; /* the most that MEASURE has been told */
};

static csl_status call_once(csl_context *context, const struct csl_route *route, struct call *call,
                            void *a, const struct csl_port *b, const struct csl_port *c) {
    size_t bytes = 0;
    void *last = call->step == MEASURE ? &bytes : csl_pointer(route->workspace);
    if (route->strategy.as_vectors) {
        static const unsigned ids[] = {CSL_ID_cusparseSpMV_bufferSize,
                                       CSL_ID_cusparseSpMV_preprocess, CSL_ID_cusparseSpMV};
        CSL_TRY(CSL_CALL_LIKE(context->library, cusparseSpMV, ids[call->step], context->handle,
                              route->op, call->alpha, a, b->descriptor.raw, call->beta,
                              c->descriptor.raw, route->compute_type, route->algorithm, last));
    } else {
        static const unsigned ids[] = {CSL_ID_cusparseSpMM_bufferSize,
                                       CSL_ID_cusparseSpMM_preprocess, CSL_ID_cusparseSpMM};
        CSL_TRY(CSL_CALL_LIKE(context->library, cusparseSpMM, ids[call->step], context->handle,
                              route->op, csl_nv_op(b->op), call->alpha, a, b->descriptor.raw,
                              call->beta, c->descriptor.raw, route->compute_type, route->algorithm,
                              last));
    }
    call->bytes = bytes > call->bytes ? bytes : call->bytes;
    return CSL_OK;
}

/* cuSPARSE 11 wants B and C in one order, so B in the other order goes in as a transpose. Every
 * release wants one batch count, so a single A or B goes in as a batch with a stride of 0. */
static csl_status describe_all(csl_context *context, const struct csl_route *route, int64_t batch,
                               struct csl_descriptor *a, struct csl_port *b, struct csl_port *c) {
    bool vectors = route->strategy.as_vectors;
    csl_spmat_fields fields = route->sparse.fields;
    fields.batch_count = c->view.batch_count;
    CSL_TRY(csl_fields_describe(context->library, &fields, batch, a));
    CSL_TRY(
        csl_port_describe(context, b, vectors, !vectors && b->view.row_major != c->view.row_major));
    if (b->view.batch_count < c->view.batch_count)
        CSL_TRY(CSL_CALL(context->library, cusparseDnMatSetStridedBatch, b->descriptor.raw,
                         (int)c->view.batch_count, 0));
    return csl_port_describe(context, c, vectors, false);
}

/* Each piece gets new descriptors: some releases keep state in them that ties them to one call. */
static csl_status call_in_pieces(csl_context *context, const struct csl_route *route,
                                 struct call *call) {
    const struct csl_view *whole = &route->c.view;
    for (int64_t batch = 0; batch < (call->step == MEASURE ? 1 : whole->batch_count); batch++) {
        for (int64_t first = 0; first < whole->cols; first += route->width) {
            int64_t cols = whole->cols - first < route->width ? whole->cols - first : route->width;
            CSL_AUTO_DESCRIPTOR a = {0};
            CSL_AUTO_PORT b = {csl_view_piece(route->b.view, batch, first, cols)};
            CSL_AUTO_PORT c = {csl_view_piece(*whole, batch, first, cols)};
            CSL_TRY(describe_all(context, route, batch, &a, &b, &c));
            CSL_TRY(call_once(context, route, call, a.raw, &b, &c));
        }
    }
    return CSL_OK;
}

static csl_status call_all(csl_context *context, const struct csl_route *route, struct call *call) {
    if (route->a.raw)
        return call_once(context, route, call, route->a.raw, &route->b, &route->c);
    return call_in_pieces(context, route, call);
}

static size_t stage_bytes(const struct csl_view *view, enum csl_staging staging) {
    return staging ? csl_bytes(view->type, view->rows * view->cols * view->batch_count) : 0;
}

/* The most that a strategy would hold, its workspace aside. */
static size_t strategy_bytes(const struct csl_task *t, const struct csl_strategy *s) {
    int64_t stored = s->form == CSL_AS_SLICES ? s->most_stored : t->A->lengths.values;
    size_t matrix = s->form ? csl_bytes(CSL_I32, stored) : 0;
    if (s->form == CSL_AS_ROWS || s->form == CSL_AS_SLICES)
        matrix +=
            csl_bytes(t->A->fields.values->type, stored) + csl_bytes(CSL_I32, stored + t->c.rows);
    return matrix + stage_bytes(&t->b, s->b) + stage_bytes(&t->c, s->c);
}

static csl_status take_matrix(csl_plan *plan, const struct csl_task *t, struct csl_route *route) {
    enum csl_form form = route->strategy.form;
    csl_op op = CSL_OP_NONE;
    if (form == CSL_AS_NOTHING) {
        /* Its one column meets a staged row of zeros. */
        CSL_TRY(csl_one_stored_zero(plan->context, plan->allocate, t->c.rows, 1,
                                    csl_spmat_type(t->A), &route->sparse.fields));
    } else if (form == CSL_AS_STORED) {
        csl_sparse_share(t->A, &route->sparse);
        op = t->op;
        if (t->A->fields.format == CSL_CSC)
            op = op == CSL_OP_NONE ? CSL_OP_TRANSPOSE : CSL_OP_NONE;
    } else {
        unsigned needs = CSL_NEEDS_COPY | CSL_NEEDS_NO_VALUES | (t->lasting ? CSL_NEEDS_MAP : 0);
        CSL_TRY(csl_sparse_rows(plan->context, t->A, t->op, needs, &route->sparse));
    }
    route->op = csl_nv_op(op);
    return CSL_OK;
}

static csl_status tune(csl_context *context, const struct csl_task *t, size_t budget,
                       struct csl_route *route) {
    const csl_spmat_fields *f = &route->sparse.fields;
    if (!route->strategy.tuned || f->format != CSL_CSR || route->op != csl_nv_op(CSL_OP_NONE))
        return CSL_OK;
    struct csl_profile profile;
    CSL_TRY(csl_profile_rows(context, f, &profile));
    struct csl_strategy tuned = route->strategy;
    csl_tune(t, &profile, &tuned);
    if (strategy_bytes(t, &tuned) <= budget)
        route->strategy = tuned;
    return CSL_OK;
}

static bool is_too_wide(const struct csl_task *t, int64_t cols) {
    return cols > CSL_SAFE_COLUMNS && csl_has_defect(t->context, CSL_DEFECT_MANY_COLUMNS);
}

static csl_status can_preprocess(csl_context *context, const struct csl_task *t,
                                 const struct csl_route *route, bool *can) {
    const csl_spmat_fields *f = &route->sparse.fields;
    /* Pieces have no lasting descriptor to hold it. */
    *can = f->format == CSL_CSR && t->c.batch_count == 1 && !is_too_wide(t, t->c.cols);
    if (*can && route->strategy.as_vectors) {
        *can = t->c.cols == 1 &&
               csl_function_or_null(context->library, CSL_ID_cusparseSpMV_preprocess);
    } else if (*can) {
        int64_t cols;
        CSL_TRY(csl_cols_to_sort_rows(context, t->A, f, &cols));
        *can = cols == f->cols;
    }
    return CSL_OK;
}

static csl_status settle_algorithm(csl_context *context, const struct csl_task *t,
                                   struct csl_route *route) {
    struct csl_strategy *s = &route->strategy;
    csl_format format = route->sparse.fields.format;
    if (s->preprocess)
        CSL_TRY(can_preprocess(context, t, route, &s->preprocess));
    if (!s->preprocess && format == CSL_CSR && csl_alg3_may_wait(t, s)) {
        /* No other algorithm is repeatable. */
        route->may_wait = t->options->repeatable;
        s->algorithm = route->may_wait ? CSL_ALG3 : CSL_ALG_DEFAULT;
    }
    route->algorithm = csl_nv_algorithm(format, s->as_vectors, s->algorithm);
    return CSL_OK;
}

static csl_status prepare_matrix(csl_plan *plan, const struct csl_task *t, size_t budget,
                                 struct csl_route *route) {
    csl_context *context = plan->context;
    struct csl_strategy *s = &route->strategy;
    CSL_TRY(take_matrix(plan, t, route));
    CSL_TRY(tune(context, t, budget, route));
    if (s->form == CSL_AS_SLICES)
        CSL_TRY(csl_sparse_slice(context, s->most_stored, &route->sparse));
    bool risky = s->as_vectors && s->form != CSL_AS_NOTHING &&
                 route->sparse.fields.format == CSL_CSR &&
                 csl_risks_32_rows(t, route->sparse.is_copy);
    if (risky && !t->lasting && !route->sparse.is_copy)
        CSL_TRY(csl_sparse_share_row_list(context, plan->operands.matrix, &route->sparse));
    else if (s->form == CSL_AS_COO || risky)
        CSL_TRY(csl_sparse_list_rows(context, plan->allocate, &route->sparse));
    /* The only one of COO's that is relied on for mixed precision. */
    if (risky && !csl_is_uniform(t))
        s->algorithm = CSL_ALG2;
    CSL_TRY(settle_algorithm(context, t, route));
    route->compute_type = csl_nv_type(csl_compute_type(t->c.type));
    return csl_sparse_fill(context, t->A, &route->sparse);
}

/* ALG3 picks the width of its loads from the number of columns, and ignores the ld. It is also the
 * default for mixed precision. A piece of a packed operand is not packed. */
static enum csl_staging staging_for(const struct csl_task *t, const struct csl_strategy *s,
                                    const struct csl_view *view, enum csl_staging asked) {
    bool alg3 = s->algorithm == CSL_ALG3 || !csl_is_standard(t->b.type);
    bool packed = csl_view_is_packed(view) && !(view->row_major && is_too_wide(t, view->cols));
    bool unsound = alg3 && !s->as_vectors && !packed &&
                   !csl_is_aligned(csl_bytes(view->type, view->ld)) &&
                   csl_has_defect(t->context, CSL_DEFECT_ALG3_ALIGNMENT);
    return !asked && unsound ? csl_stage_as(view->row_major) : asked;
}

static csl_status prepare_operands(csl_plan *plan, const struct csl_task *t,
                                   struct csl_route *route) {
    csl_context *context = plan->context;
    const struct csl_strategy *s = &route->strategy;
    struct csl_view b = t->b;
    if (s->form == CSL_AS_NOTHING)
        b.rows = b.batch_count = 1;
    route->b.needs_alignment = route->c.needs_alignment = csl_has_defect(
        context, s->as_vectors ? CSL_DEFECT_VECTOR_ALIGNMENT : CSL_DEFECT_MATRIX_ALIGNMENT);
    route->b.spare_row = s->form == CSL_AS_NOTHING ||
                         (b.rows == 1 && csl_has_defect(context, CSL_DEFECT_READS_SECOND_ROW));
    route->c.widens = csl_is_half(t->c.type) && route->sparse.fields.format != CSL_BLOCKED_ELL &&
                      (route->sparse.listed_rows ||
                       csl_has_defect(context, s->as_vectors ? CSL_DEFECT_SPMV_HALF_SUMS
                                                             : CSL_DEFECT_SPMM_HALF_SUMS));
    CSL_TRY(csl_port_open(context, plan->allocate, &route->b, &b, staging_for(t, s, &b, s->b)));
    CSL_TRY(
        csl_port_open(context, plan->allocate, &route->c, &t->c, staging_for(t, s, &t->c, s->c)));

    int64_t cols = route->c.view.cols;
    route->width = s->as_vectors ? 1 : cols;
    if (is_too_wide(t, route->width))
        route->width = CSL_SAFE_COLUMNS;
    /* No last piece of one column, which cuSPARSE would take for a vector. */
    while (route->width > 1 && cols % route->width == 1)
        route->width -= 16;
    if (route->width < cols || (t->c.batch_count > 1 && !csl_is_one_batched_call(t, s)))
        return CSL_OK;
    return describe_all(context, route, -1, &route->a, &route->b, &route->c);
}

csl_status csl_route_build(csl_plan *plan, const struct csl_task *task,
                           const struct csl_strategy *strategy, size_t budget,
                           struct csl_route *route) {
    const void *one = csl_one(csl_compute_type(task->c.type));
    csl_context *context = plan->context;
    if (strategy_bytes(task, strategy) > budget)
        return CSL_OK;
    route->strategy = *strategy;
    CSL_TRY(csl_plan_make_slots(plan));
    CSL_TRY(prepare_matrix(plan, task, budget, route));
    CSL_TRY(prepare_operands(plan, task, route));
    struct call call = {MEASURE, one, one};
    CSL_TRY(call_all(context, route, &call));
    CSL_TRY(csl_workspace(context, plan->allocate, call.bytes, &route->workspace));

    call.step = PREPROCESS;
    if (route->strategy.preprocess)
        CSL_TRY(call_all(context, route, &call));
    route->built = csl_route_bytes(route) <= budget;
    return CSL_OK;
}

void csl_route_free(struct csl_route *route) {
    csl_release(route->workspace);
    csl_port_close(&route->b);
    csl_port_close(&route->c);
    csl_descriptor_free(&route->a);
    csl_sparse_free(&route->sparse);
    route->workspace = NULL;
    route->built = false;
}

csl_status csl_route_run(csl_plan *plan, struct csl_route *route, struct csl_scalars *scalars,
                         const struct csl_view *b, const struct csl_view *c, bool reads_c) {
    csl_context *context = plan->context;
    if (route->may_wait && context->capturing)
        return CSL_FAIL(CSL_ERR_UNSUPPORTED,
                        "cuSPARSE may wait in a repeatable product of a batch, or of a row with "
                        "more entries than columns, so it cannot be captured");
    if (route->strategy.form != CSL_AS_NOTHING) {
        /* A one-call copy is new, and may have no map to follow the values by. */
        if (csl_plan_is_lasting(plan))
            CSL_TRY(csl_sparse_follow(context, plan->operands.matrix, &route->sparse, &route->a));
        CSL_TRY(csl_port_load(context, &route->b, b, true));
    }
    CSL_TRY(csl_port_load(context, &route->c, c, reads_c));
    if (route->sparse.fields.format == CSL_BLOCKED_ELL)
        CSL_TRY(csl_scalars_fetch(context, scalars));
    CSL_TRY(csl_scalars_apply(context, scalars, plan->scalar_slots));
    CSL_TRY(call_all(context, route, &(struct call){MULTIPLY, scalars->at[0], scalars->at[1]}));
    return csl_port_unload(context, &route->c, c);
}

size_t csl_route_bytes(const struct csl_route *route) {
    return csl_sparse_bytes(&route->sparse) + csl_held_bytes(route->workspace) +
           csl_held_bytes(route->b.stage) + csl_held_bytes(route->c.stage);
}

void csl_route_describe(const struct csl_route *route, char *text, size_t size) {
    const struct csl_strategy *s = &route->strategy;
    if (s->form == CSL_AS_NOTHING) {
        csl_append(text, size, "no entries");
        return;
    }
    csl_append(text, size, "%s %s%s", csl_format_name(route->sparse.fields.format),
               route->sparse.is_copy ? "copy" : "on A's own values",
               route->op ? ", transposed" : "");
    if (s->algorithm > CSL_ALG_DEFAULT)
        csl_append(text, size, ", ALG%d", (int)s->algorithm - CSL_ALG_DEFAULT);
    if (s->preprocess)
        csl_append(text, size, ", preprocessed");
    const struct csl_port *ports[] = {&route->b, &route->c};
    for (size_t i = 0; i < 2; i++)
        if (ports[i]->always_staged)
            csl_append(text, size, ", %c staged %s-major", "BC"[i],
                       ports[i] -> view.row_major ? "row" : "column");
    if (!route->a.raw)
        csl_append(text, size, ", %" PRId64 " columns at a time", route->width);
}
