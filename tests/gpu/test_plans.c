/* Plans that keep copies and stage their operands: always right, and never stale. */
#include "gpu/driver.h"
#include "gpu/large.h"
#include "gpu/types.h"

struct setup {
    csl_type type;
    csl_op op;
    struct csr a;
    csl_spmat *A;
    struct host b;
    struct dense B, C;
    csl_plan *plan;
    char description[256];
};

static void make_plan(struct setup *s, int64_t n, csl_product_options options) {
    s->op = options.op_a;
    s->b = host_random(s->type, s->op ? s->a.rows : s->a.cols, n, 100);
    struct host c = host_poison(s->op ? s->a.cols : s->a.rows, n);
    s->B = put_dense(&s->b, n > 1 ? random_layout(s->type) : vector_layout(s->type));
    s->C = put_dense(&c, n > 1 ? random_layout(s->type) : vector_layout(s->type));
    MUST(n > 1 ? csl_spmm_plan(gpu, s->A, s->B.matrix, s->C.matrix, &options, &s->plan)
               : csl_spmv_plan(gpu, s->A, s->B.vector, s->C.vector, &options, &s->plan));
    note(" op%d <%s>", s->op, csl_describe(keep(s->plan), s->description, sizeof s->description));
}

static csl_status run(const struct setup *s, double beta) {
    return s->b.cols > 1 ? csl_spmm_run(s->plan, csl_real(1), NULL, csl_real(beta), NULL)
                         : csl_spmv_run(s->plan, csl_real(1), NULL, csl_real(beta), NULL);
}

static void expect_product(const struct setup *s, double scale) {
    struct host wanted = csr_product(scale, s->a, s->op, s->b, 0, s->b);
    expect_dense(s->C, &wanted);
}

static struct setup banded(void) {
    struct setup s = {CSL_F64, .a = random_csr(CSL_F64, BAND, 3000, 3000, 5)};
    s.A = put_csr(s.a, CSL_F64, CSL_I32);
    return s;
}

/* Large enough to reach every rule. */
SWEEP(each_choice_gives_the_product, 160) {
    struct setup s = {random_standard_type()};
    enum pattern pattern = (enum pattern)below(3);
    int64_t width = ONE_OF(int, 5, 12, 30);
    int64_t rows = 120000 / width + below(100);
    note(" pattern%d", pattern);
    s.a = random_csr(s.type, pattern, rows, rows + below(500), width);
    s.A = put_csr(s.a, s.type, one_in(5) ? CSL_I64 : CSL_I32);
    int64_t n = ONE_OF(int, 1, 1, 4, 27, 32, 32);
    make_plan(&s, n, (csl_product_options){random_op()});
    MUST_RUN(run(&s, 0));
    MUST_RUN(run(&s, 2));
    expect_product(&s, 3);
    scale_values(s.A, -1);
    for (int i = 0; i < 8; i++)
        MUST(run(&s, i ? 1 : 0));
    expect_product(&s, -8);
}

SWEEP(a_transpose_is_stored_within_the_limit, 1) {
    struct setup s = banded();
    make_plan(&s, 1, (csl_product_options){0});
    EXPECT(csl_plan_memory(s.plan) == 0);
    make_plan(&s, 1, (csl_product_options){CSL_OP_TRANSPOSE});
    EXPECT(strstr(s.description, "CSR copy") && csl_plan_memory(s.plan) > (size_t)s.a.nnz * 12);
    make_plan(&s, 1, (csl_product_options){CSL_OP_TRANSPOSE, .memory_limit = 50000});
    if (on_host() && strstr(s.description, "defect"))
        skip_case(); /* it has no kernel that scatters, so it needs the copy */
    EXPECT(!strstr(s.description, "CSR copy") && csl_plan_memory(s.plan) <= 50000);
    MUST(run(&s, 0));
    expect_product(&s, 1);
}

/* Writes past the API, as another library would. */
static void overwrite(void *values, const struct setup *s, double scale) {
    double *scaled = scratch(sizeof *scaled * (size_t)s->a.nnz);
    for (int64_t k = 0; k < s->a.nnz; k++)
        scaled[k] = scale * creal(s->a.values[k]);
    MUST(csl_context_synchronize(gpu));
    if (on_host() || on_fakes()) {
        memcpy(values, scaled, sizeof *scaled * (size_t)s->a.nnz);
        return;
    }
    DRIVER(cuMemcpyHtoD_v2, WORD(values), WORD(scaled), sizeof *scaled * (size_t)s->a.nnz);
    DRIVER(cuCtxSynchronize, 0);
}

SWEEP(lent_values_are_never_stale, 4) {
    struct setup s = banded();
    make_plan(&s, 1, (csl_product_options){(csl_op)below(2)});
    csl_buffer *values = csl_spmat_values(s.A);
    overwrite(csl_buffer_begin_loan(values), &s, 2);
    MUST(run(&s, 0));
    expect_product(&s, 2);
    csl_buffer_end_loan(values);
    void *lent = NULL;
    for (int round = 0; round < 16; round++) {
        if (round >= 8)
            overwrite(lent = lent ? lent : csl_buffer_raw(values), &s, round);
        MUST(run(&s, 0));
        expect_product(&s, lent ? round : 2);
    }
}

SWEEP(products_replay_in_a_graph_with_new_values, 24) {
    csl_stream *stream = use_new_stream();
    struct setup s = banded();
    csl_product_options options = {(csl_op)below(2), .repeatable = one_in(3)};
    make_plan(&s, ONE_OF(int, 1, 9), options);
    begin_capture(stream);
    csl_status captured = run(&s, 0);
    csl_status one_call = csl_context_synchronize(gpu);
    void *graph = end_capture(stream);
    MUST(captured);
    MUST_FAIL(one_call, CSL_ERR_ARGUMENT, "cannot be captured");
    for (int scale = 1; scale <= 3; scale++) {
        overwrite(csl_buffer_begin_loan(csl_spmat_values(s.A)), &s, scale);
        csl_buffer_end_loan(csl_spmat_values(s.A));
        replay(graph, stream);
        expect_product(&s, scale);
    }
}

SWEEP(values_that_a_graph_writes_are_never_stale, 2) {
    csl_stream *stream = use_new_stream();
    struct setup s = banded();
    make_plan(&s, 1, (csl_product_options){0});
    csl_buffer *source = upload(CSL_F64, s.a.values, s.a.nnz, 0);
    begin_capture(stream);
    csl_status captured = csl_buffer_copy(gpu, csl_spmat_values(s.A), source);
    void *graph = end_capture(stream);
    MUST(captured);
    for (int scale = 2; scale <= 12; scale++) {
        overwrite(csl_buffer_raw(source), &s, scale);
        replay(graph, stream);
        MUST(run(&s, 0));
        expect_product(&s, scale);
    }
}

SWEEP(a_solve_replays_in_a_graph_with_new_values, 6) {
    csl_stream *stream = use_new_stream();
    struct host a = {3, 3, (number[]){2, 0, 0, 1, 4, 0, 1, 1, 8}};
    struct host b = {3, 1, (number[]){2, 9, 27}};
    csl_spmat *A =
        put_sparse(a, (struct sparse_layout){(csl_format)below(3), CSL_F64, CSL_I32, .block = 1});
    struct dense x = put_dense(&b, vector_layout(CSL_F64));
    struct dense y = put_dense(&b, vector_layout(CSL_F64));
    csl_plan *plan;
    MUST(csl_spsv_plan(gpu, A, x.vector, y.vector, NULL, &plan));
    keep(plan);
    begin_capture(stream);
    csl_status captured = csl_spsv_run(plan, csl_real(1), NULL, NULL);
    void *graph = end_capture(stream);
    MUST(captured);
    replay(graph, stream);
    expect_dense(y, &(struct host){3, 1, (number[]){1, 2, 3}});
    number *doubled = download(csl_spmat_values(A));
    for (size_t k = 0; k < 6; k++)
        doubled[k] *= 2;
    MUST(csl_buffer_copy(gpu, csl_spmat_values(A), upload(CSL_F64, doubled, 6, 0)));
    replay(graph, stream);
    expect_dense(y, &(struct host){3, 1, (number[]){0.5, 1, 1.5}});
    MUST(csl_buffer_zero(gpu, csl_spmat_values(A)));
    replay(graph, stream);
    MUST_FAIL(csl_context_synchronize(gpu), CSL_ERR_SINGULAR, "row 0");
}

/* The values are not whole numbers, so the order of the sums shows in the bits. A change that is
 * reported makes a plan leave its copy of the values for a while. */
SWEEP(plans_give_the_same_bits_on_every_run, 16) {
    struct setup s = {CSL_F32, .a = random_csr(CSL_F32, SKEWED, 20000, 20000, 8)};
    for (int64_t k = 0; k < s.a.nnz; k++)
        s.a.values[k] /= (double)(3 + below(1000));
    s.A = put_csr(s.a, CSL_F32, CSL_I32);
    int64_t n = ONE_OF(int, 1, 6);
    make_plan(&s, n, (csl_product_options){(csl_op)below(2), .repeatable = one_in(4) || vouches()});
    MUST(run(&s, 0));
    const number *first = download(s.C.whole);
    csl_buffer_changed(csl_spmat_values(s.A));
    for (int i = 0; i < 20; i++) {
        MUST(run(&s, 0));
        EXPECT(!memcmp(first, download(s.C.whole),
                       sizeof *first * (size_t)csl_buffer_count(s.C.whole)));
    }
}

CAPTURED_SWEEP(each_choice_gives_the_product, 60)

GPU_TESTS(T(each_choice_gives_the_product), T(each_choice_gives_the_product_captured),
          T(a_transpose_is_stored_within_the_limit), T(lent_values_are_never_stale),
          T(products_replay_in_a_graph_with_new_values),
          T(values_that_a_graph_writes_are_never_stale),
          T(a_solve_replays_in_a_graph_with_new_values), T(plans_give_the_same_bits_on_every_run))
