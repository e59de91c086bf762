/* SpMV and SpMM. The one-call forms make a plan, run it and drop it. */
#include "api/ops/product/route.h"
#include "base/text.h"

/* A refresh costs about as much as this many runs gain, so values must stay still
 * that long first. */
enum { CALM_RUNS = 4 };

struct product {
    csl_plan plan;
    struct csl_route live; /* always right, and reads A's own values wherever cuSPARSE can */
    struct csl_route fast; /* on a copy, for while the values stay as they are */
    uint64_t last_stamp;
    int calm_runs;
};

static void destroy(void *object) {
    struct product *product = object;
    csl_route_free(&product->fast);
    csl_route_free(&product->live);
    csl_plan_end(&product->plan);
}

static void describe(const void *object, char *text, size_t size) {
    const struct product *product = object;
    if (product->fast.built) {
        csl_route_describe(&product->fast, text, size);
        csl_append(text, size, "; while the values change: ");
    }
    if (product->live.built)
        csl_route_describe(&product->live, text, size);
    else
        csl_append(text, size, "empty result");
    csl_append(text, size, "; holds %zu bytes", csl_plan_memory(&product->plan));
}

static const struct csl_class spmv_class = {"SpMV plan", destroy, describe};
static const struct csl_class spmm_class = {"SpMM plan", destroy, describe};

static csl_status check_task(const struct csl_task *t, const char *const names[3]) {
    const csl_spmat_fields *f = &t->A->fields;
    csl_type a = f->values->type;
    bool real_times_complex = t->vectors && t->b.type == t->c.type && csl_is_complex(t->c.type) &&
                              csl_real_type(t->c.type) == a;
    CSL_REQUIRE(csl_types_multiply(a, t->b.type, t->c.type) || real_times_complex,
                "A is %s, %s is %s and %s is %s, which cuSPARSE cannot combine", csl_type_name(a),
                names[1], csl_type_name(t->b.type), names[2], csl_type_name(t->c.type));
    CSL_TRY(csl_require_shape(&t->b, t->vectors ? "x" : "op(B)", csl_op_cols(f, t->op), t->b.cols,
                              "op(A)"));
    CSL_TRY(csl_require_shape(&t->c, names[2], csl_op_rows(f, t->op), t->b.cols, "the product"));
    int64_t batch = t->c.batch_count;
    CSL_REQUIRE((f->batch_count == 1 || f->batch_count == batch) &&
                    (t->b.batch_count == 1 || t->b.batch_count == batch),
                "the batch_count of A is %" PRId64 " and of %s %" PRId64
                ", but each must be 1 or that of %s, %" PRId64,
                f->batch_count, names[1], t->b.batch_count, names[2], batch);
    return CSL_OK;
}

/* Leaves the route unbuilt if memory is short or the limit would be passed. */
static csl_status try_route(struct product *product, const struct csl_task *task,
                            const struct csl_strategy *strategy, struct csl_route *route) {
    size_t limit = task->options->memory_limit ? task->options->memory_limit : SIZE_MAX;
    size_t held = csl_route_bytes(&product->live);
    csl_status status =
        csl_route_build(&product->plan, task, strategy, held < limit ? limit - held : 0, route);
    if (!route->built)
        csl_route_free(route);
    return status == CSL_ERR_NO_DEVICE_MEMORY ? CSL_OK : status;
}

/* A copy can gain by being the transpose, or by being sliced. */
static csl_status try_copy(struct product *product, const struct csl_task *task,
                           struct csl_strategy strategy) {
    bool by_rows = csl_is_stored_by_rows(task->A, task->op);
    if (csl_changes_unseen(task->A->fields.values) || (by_rows && !strategy.as_vectors) ||
        task->A->lengths.values > CSL_LARGEST_COPY || task->b.rows > CSL_LARGEST_COPY ||
        task->c.rows > CSL_LARGEST_COPY)
        return CSL_OK;
    strategy.form = by_rows ? CSL_AS_STORED : CSL_AS_ROWS;
    strategy.may_copy = true;
    CSL_TRY(try_route(product, task, &strategy, &product->fast));
    if (!product->fast.sparse.is_copy || product->fast.strategy.no_gain)
        csl_route_free(&product->fast);
    return CSL_OK;
}

static csl_status build_routes(struct product *product, const struct csl_task *task) {
    struct csl_strategy plain;
    CSL_TRY(csl_plain_strategy(task, &plain));
    struct csl_strategy tuned = plain;
    tuned.tuned = csl_may_tune(task, &plain);
    tuned.may_copy = plain.form != CSL_AS_STORED;
    if (tuned.tuned)
        CSL_TRY(try_route(product, task, &tuned, &product->live));
    if (!product->live.built)
        CSL_TRY(csl_route_build(&product->plan, task, &plain, SIZE_MAX, &product->live));
    if (tuned.tuned && plain.form == CSL_AS_STORED)
        CSL_TRY(try_copy(product, task, tuned));
    product->plan.memory = csl_route_bytes(&product->live) + csl_route_bytes(&product->fast);
    return CSL_OK;
}

static csl_status make(csl_context *context, enum csl_lifetime lifetime, bool vectors, csl_spmat *A,
                       struct csl_dense *B, struct csl_dense *C, const csl_product_options *options,
                       csl_plan **plan) {
    const char *const names[] = {"A", vectors ? "x" : "B", vectors ? "y" : "C"};
    CSL_DEFAULT_OPTIONS(options);
    CSL_REQUIRE_ENUM(options->op_a, CSL_OP_CONJUGATE_TRANSPOSE);
    CSL_REQUIRE_ENUM(options->op_b, vectors ? CSL_OP_NONE : CSL_OP_CONJUGATE_TRANSPOSE);
    CSL_REQUIRE_ENUM(options->algorithm, CSL_ALG4);
    CSL_NEW(struct product, product, vectors ? &spmv_class : &spmm_class);
    CSL_TRY(csl_plan_begin(&product->plan, context, lifetime,
                           csl_product_operands(vectors, A, B, options->op_b, C)));
    const struct csl_task task = {
        .context = context,
        .A = A,
        .op = csl_plain_op(options->op_a, csl_spmat_type(A)),
        .b = csl_view_of(B, options->op_b),
        .c = csl_view_of(C, CSL_OP_NONE),
        .vectors = vectors,
        .lasting = lifetime == CSL_LASTING,
        .options = options,
    };
    CSL_TRY(check_task(&task, names));
    if (!csl_view_is_empty(&task.c))
        CSL_TRY(build_routes(product, &task));
    *plan = csl_retain(product);
    return CSL_OK;
}

static struct csl_route *choose_route(struct product *product) {
    const csl_spmat *A = product->plan.operands.matrix;
    /* A replay sees no write counts, so a capture takes the live values. */
    if (!product->fast.built || product->plan.context->capturing)
        return &product->live;
    if (!csl_sparse_is_behind(&product->fast.sparse, A))
        return &product->fast;
    uint64_t stamp = csl_values_stamp(A);
    bool calm = stamp == product->last_stamp && !csl_changes_unseen(A->fields.values);
    product->last_stamp = stamp;
    product->calm_runs = calm ? product->calm_runs + 1 : 0;
    return product->calm_runs >= CALM_RUNS ? &product->fast : &product->live;
}

static csl_status run(csl_plan *plan, csl_scalar alpha, struct csl_dense *B, csl_scalar beta,
                      struct csl_dense *C) {
    struct product *product = (struct product *)plan;
    struct csl_run run;
    struct csl_scalars scalars;
    CSL_TRY(csl_admit_run(plan, B, C, &run));
    CSL_TRY(csl_scalars_of(plan->context, &scalars, alpha, beta, csl_compute_type(run.output->type),
                           run.written));
    if (!product->live.built)
        return CSL_OK;
    struct csl_route *route = choose_route(product);
    csl_status status =
        csl_route_run(plan, route, &scalars, &run.views[0], &run.views[1], !csl_is_host_zero(beta));
    /* Afterwards, since C may share its write count with A's values. */
    csl_count_write(plan->context, run.output);
    return status;
}

csl_status csl_spmv(csl_context *context, csl_scalar alpha, csl_spmat *A, csl_dnvec *x,
                    csl_scalar beta, csl_dnvec *y, const csl_product_options *options) {
    CSL_ENTER(context, CSL_WAITS);
    CSL_AUTO csl_plan *plan = NULL;
    CSL_TRY(make(context, CSL_ONE_CALL, true, A, CSL_DENSE(x), CSL_DENSE(y), options, &plan));
    return run(plan, alpha, NULL, beta, NULL);
}

csl_status csl_spmv_plan(csl_context *context, csl_spmat *A, csl_dnvec *x, csl_dnvec *y,
                         const csl_product_options *options, csl_plan **plan) {
    CSL_CLEAR_OUTPUT(plan);
    CSL_ENTER(context, CSL_WAITS);
    return make(context, CSL_LASTING, true, A, CSL_DENSE(x), CSL_DENSE(y), options, plan);
}

csl_status csl_spmv_run(csl_plan *plan, csl_scalar alpha, csl_dnvec *x, csl_scalar beta,
                        csl_dnvec *y) {
    CSL_TRY(csl_check_plan(plan, &spmv_class));
    CSL_ENTER(plan->context, CSL_QUEUES);
    return run(plan, alpha, CSL_DENSE(x), beta, CSL_DENSE(y));
}

csl_status csl_spmm(csl_context *context, csl_scalar alpha, csl_spmat *A, csl_dnmat *B,
                    csl_scalar beta, csl_dnmat *C, const csl_product_options *options) {
    CSL_ENTER(context, CSL_WAITS);
    CSL_AUTO csl_plan *plan = NULL;
    CSL_TRY(make(context, CSL_ONE_CALL, false, A, CSL_DENSE(B), CSL_DENSE(C), options, &plan));
    return run(plan, alpha, NULL, beta, NULL);
}

csl_status csl_spmm_plan(csl_context *context, csl_spmat *A, csl_dnmat *B, csl_dnmat *C,
                         const csl_product_options *options, csl_plan **plan) {
    CSL_CLEAR_OUTPUT(plan);
    CSL_ENTER(context, CSL_WAITS);
    return make(context, CSL_LASTING, false, A, CSL_DENSE(B), CSL_DENSE(C), options, plan);
}

csl_status csl_spmm_run(csl_plan *plan, csl_scalar alpha, csl_dnmat *B, csl_scalar beta,
                        csl_dnmat *C) {
    CSL_TRY(csl_check_plan(plan, &spmm_class));
    CSL_ENTER(plan->context, CSL_QUEUES);
    return run(plan, alpha, CSL_DENSE(B), beta, CSL_DENSE(C));
}
