/* Streams and graphs that belong to the caller. */
#include "api/lazy.h"

#include <pthread.h>

static void *borrow_new_stream(void) {
    void *raw;
    csl_stream *stream;
    assert_ok(csl_context_bind(gpu));
    cuStreamCreate(&raw);
    assert_ok(csl_context_unbind(gpu));
    assert_ok(csl_stream_borrow(csl_context_cuda(gpu), raw, &stream));
    assert_ok(csl_context_set_stream(gpu, keep(stream)));
    return raw;
}

static void *use_new_stream(void) {
    csl_stream *stream = new_stream(gpu);
    assert_ok(csl_context_set_stream(gpu, stream));
    return csl_stream_raw(stream);
}

static csl_plan *plan_into(csl_dnvec *result) {
    csl_plan *plan;
    assert_ok(csl_spmv_plan(gpu, A, x, result, NULL, &plan));
    return plan;
}

static void *end_capture(void *stream) {
    void *graph;
    cuStreamEndCapture(stream, &graph);
    return graph;
}

TEST(a_borrowed_stream_may_be_destroyed_after_its_last_use) {
    csl_dnvec *result = output();
    csl_buffer *borrowed;
    csl_dnvec *input;
    void *raw = borrow_new_stream();
    assert_ok(csl_dnvec_from_host(gpu, ARRAY_OF(double, 1, 2, 3), &input));
    assert_ok(csl_spmv(gpu, ONE, A, input, ZERO, result, NULL));
    cuStreamDestroy_v2(raw);
    csl_release(input);
    assert_ok(csl_buffer_borrow(gpu, NULL, CSL_F64, 0, NULL, &borrowed));
    csl_release(borrowed);
    assert_ok(
        csl_buffer_borrow(gpu, csl_buffer_raw(csl_spmat_values(A)), CSL_F64, 6, NULL, &borrowed));
    keep(csl_retain(csl_spmat_values(A)));
    assert_ok(csl_spmat_set_buffers(gpu, A, NULL, NULL, NULL, keep(borrowed)));
    assert_ok(csl_context_set_stream(gpu, NULL));
    expect_values(gpu, result, 2, 9, 27);
}

TEST(a_stream_that_is_set_through_the_handle_is_followed) {
    csl_dnvec *result = output();
    csl_stream *current;
    void *raw = borrow_new_stream();
    assert_ok(csl_spmv(gpu, ONE, A, x, ZERO, result, NULL));
    cusparseSetStream(csl_context_raw(gpu), NULL);
    cuStreamDestroy_v2(raw);
    long waits = host_waits();
    assert_ok(csl_context_stream(gpu, &current));
    assert_true(!current && host_waits() == waits);
    expect_values(gpu, result, 2, 9, 27);
}

static void *add_product(void *sum) {
    csl_spmv(gpu, ONE, A, x, ONE, sum, NULL);
    return NULL;
}

TEST(the_per_thread_stream_follows_the_context_between_threads) {
    csl_stream *stream;
    csl_dnvec *sum = output();
    pthread_t thread;
    assert_ok(csl_stream_borrow(csl_context_cuda(gpu), (void *)2, &stream));
    assert_ok(csl_context_set_stream(gpu, keep(stream)));
    add_product(sum);
    pthread_create(&thread, NULL, add_product, sum);
    pthread_join(thread, NULL);
    expect_values(gpu, sum, 4, 18, 54);
}

TEST(a_plans_run_neither_allocates_nor_waits) {
    csl_plan *plans[3];
    assert_ok(
        csl_spmv_plan(gpu, A, x, output(), &(csl_product_options){CSL_OP_TRANSPOSE}, &plans[0]));
    assert_ok(csl_spsv_plan(gpu, A, x, output(), NULL, &plans[1]));
    assert_ok(csl_spsm_plan(gpu, A, zeros(CSL_F64, 3, 2), zeros(CSL_F64, 3, 2), NULL, &plans[2]));
    csl_scalar alpha = csl_on_device(DOUBLES(1));
    csl_buffer *values = DOUBLES(1, 1, 1, 1, 1, 1);
    long before = fake.device_allocations + host_waits() + fake.modules_loaded;
    for (int round = 0; round < 20; round++) {
        if (round == 10)
            assert_ok(csl_spmat_set_buffers(gpu, A, NULL, NULL, NULL, values));
        assert_ok(csl_spmv_run(plans[0], alpha, NULL, ZERO, NULL));
        assert_ok(csl_spsv_run(plans[1], alpha, NULL, NULL));
        assert_ok(csl_spsm_run(plans[2], alpha, NULL, NULL));
    }
    assert_int_equal(fake.device_allocations + host_waits() + fake.modules_loaded, before);
    for (size_t i = 0; i < COUNT(plans); i++)
        csl_release(plans[i]);
}

TEST(a_capture_follows_earlier_work_without_waiting) {
    csl_dnvec *sum = output();
    csl_plan *plan = keep(plan_into(sum));
    csl_stream *stream = new_stream(gpu);
    void *raw = csl_stream_raw(stream);
    assert_ok(csl_spmv_run(plan, ONE, NULL, ZERO, NULL));
    long waits = host_waits();
    cuStreamBeginCapture_v2(raw);
    assert_ok(csl_context_set_stream(gpu, stream));
    assert_ok(csl_spmv_run(plan, ONE, NULL, ONE, NULL));
    assert_refused(csl_spmv(gpu, ONE, A, x, ZERO, y, NULL), CSL_ERR_ARGUMENT,
                   "csl_spmv allocates or waits");
    void *graph = end_capture(raw);
    assert_int_equal(host_waits(), waits);
    cuGraphLaunch(graph, raw);
    fake_drain(raw);
    cuGraphDestroy(graph);
    expect_values(gpu, sum, 4, 18, 54);
}

/* A short call on a stream of ours records no event, and now the stream cannot take one. */
TEST(work_from_just_before_a_capture_is_still_waited_for) {
    double *pointer = csl_buffer_raw(DOUBLES(1, 2, 3));
    csl_dnvec *result = output();
    csl_dnvec *copy = output();
    csl_plan *plan = keep(plan_into(result));
    for (int releases = 0; releases < 2; releases++) {
        csl_buffer *borrowed;
        void *raw = use_new_stream();
        assert_ok(csl_buffer_borrow(gpu, pointer, CSL_F64, 3, NULL, &borrowed));
        assert_ok(csl_spmv_run(plan, ONE, NULL, ONE, NULL));
        assert_ok(csl_buffer_copy(gpu, borrowed, csl_dnvec_values(result)));
        cuStreamBeginCapture_v2(raw);
        if (releases) {
            csl_release(borrowed);
            assert_true(pointer[2] == 54);
        } else {
            long waits = host_waits();
            use_new_stream();
            assert_int_equal(host_waits(), waits);
            assert_ok(csl_buffer_copy(gpu, csl_dnvec_values(copy), keep(borrowed)));
            expect_values(gpu, copy, 2, 9, 27);
        }
        cuGraphDestroy(end_capture(raw));
    }
}

TEST(setters_are_refused_while_a_graph_exists) {
    void *raw = use_new_stream();
    csl_dnvec *result = output();
    csl_plan *plan = keep(plan_into(result));
    csl_buffer *values = DOUBLES(20, 10, 40, 10, 10, 80);
    csl_spvec *sparse;
    assert_ok(csl_spvec_create(gpu, 3, 1, INTS(1), DOUBLES(1), 0, &sparse));
    cuStreamBeginCapture_v2(raw);
    assert_ok(csl_spmv_run(plan, ONE, NULL, ZERO, NULL));
    assert_ok(csl_spvec_gather(gpu, x, keep(sparse)));
    void *graph = end_capture(raw);
    assert_refused(csl_spmat_set_buffers(gpu, A, NULL, NULL, NULL, values), CSL_ERR_ARGUMENT,
                   "matrix was used in a captured graph");
    assert_refused(csl_dnvec_set_values(result, values), CSL_ERR_ARGUMENT, "captured graph");
    assert_refused(csl_spvec_set_values(sparse, values), CSL_ERR_ARGUMENT, "captured graph");
    cuGraphLaunch(graph, raw);
    cuGraphDestroy(graph);
    assert_refused(csl_dnvec_set_values(x, values), CSL_ERR_ARGUMENT, "let its replays finish");
    expect_values(gpu, result, 2, 9, 27);
    assert_ok(csl_spmat_set_buffers(gpu, A, NULL, NULL, NULL, values));
    assert_ok(csl_spmv_run(plan, ONE, NULL, ZERO, NULL));
    expect_values(gpu, result, 20, 90, 270);
}

TEST(a_graph_holds_what_it_uses) {
    void *raw = use_new_stream();
    csl_dnvec *result = output();
    csl_spmat *copy;
    csl_plan *plan;
    csl_buffer *alpha;
    assert_ok(csl_spmat_transpose(gpu, A, CSL_OP_TRANSPOSE, &copy));
    assert_ok(csl_spmv_plan(gpu, copy, x, result, &(csl_product_options){CSL_OP_TRANSPOSE}, &plan));
    assert_ok(csl_buffer_from_host(gpu, ARRAY_OF(double, 2), &alpha));
    cuStreamBeginCapture_v2(raw);
    assert_ok(csl_spmv_run(plan, csl_on_device(alpha), NULL, ZERO, NULL));
    csl_release(alpha);
    csl_release(plan);
    csl_release(copy);
    void *graph = end_capture(raw);
    assert_ok(csl_cuda_trim(csl_context_cuda(gpu)));
    size_t used = fake.used;
    cuGraphLaunch(graph, raw);
    expect_values(gpu, result, 4, 18, 54);
    cuGraphDestroy(graph);
    assert_ok(csl_cuda_trim(csl_context_cuda(gpu)));
    assert_true(fake.used < used);
}

TEST(a_setter_neither_waits_nor_frees) {
    void *raw = use_new_stream();
    csl_buffer *owned = keep(csl_retain(csl_spmat_values(A)));
    csl_buffer *borrowed[2];
    csl_dnvec *input = output();
    int released = 0;
    const csl_borrow_options options = {count_release, &released};
    for (size_t i = 0; i < COUNT(borrowed); i++)
        assert_ok(
            csl_buffer_borrow(gpu, csl_buffer_raw(owned), CSL_F64, 6, &options, &borrowed[i]));
    assert_ok(csl_spmat_set_buffers(gpu, A, NULL, NULL, NULL, borrowed[0]));
    assert_ok(csl_dnvec_set_values(input, borrowed[1]));
    csl_release(borrowed[0]);
    csl_release(borrowed[1]);
    assert_ok(csl_spmv(gpu, ONE, A, input, ZERO, output(), NULL));
    long waits = host_waits();
    cuStreamBeginCapture_v2(raw);
    assert_ok(csl_dnvec_set_values(input, owned));
    assert_true(!released && host_waits() == waits);
    fake_finish();
    assert_ok(csl_spmat_set_buffers(gpu, A, NULL, NULL, NULL, owned));
    cuGraphDestroy(end_capture(raw));
    assert_int_equal(released, 0);
    assert_ok(csl_context_synchronize(gpu));
    assert_int_equal(released, 2);
}

TEST(an_adopted_handle_goes_back_on_its_stream) {
    csl_context *context;
    void *stream;
    void *own = use_new_stream();
    assert_ok(csl_context_adopt(csl_context_raw(gpu), NULL, &context));
    assert_ok(csl_context_set_stream(context, new_stream(gpu)));
    csl_release(context);
    cusparseGetStream(csl_context_raw(gpu), &stream);
    assert_ptr_equal(stream, own);
}

static void *callers_handle;
static int math_in_call;

static int watch_cublas(const char *name) {
    if (strcmp(name, "cublasDscal_v2") == 0)
        cublasGetMathMode(callers_handle, &math_in_call);
    return 0;
}

TEST(an_adopted_cublas_handle_keeps_its_settings) {
    enum { TF32 = 3 };
    csl_blas *blas;
    cublasCreate_v2(&callers_handle);
    cublasSetMathMode(callers_handle, TF32);
    long moves = fake.cublas_moves;
    assert_ok(csl_blas_adopt(gpu, NULL, callers_handle, &blas));
    fake.hook = watch_cublas;
    assert_ok(csl_blas_scal(blas, ONE, x, NULL));
    assert_true(math_in_call == 0 && fake.cublas_moves == moves);
    use_new_stream();
    assert_ok(csl_blas_scal(blas, ONE, x, NULL));
    fake.hook = NULL;
    void *stream;
    cublasGetStream_v2(callers_handle, &stream);
    assert_true(!stream && math_in_call == TF32);
    csl_release(blas);
    fake_delete(callers_handle);
}

RUN_FIXTURES(LAZY(a_borrowed_stream_may_be_destroyed_after_its_last_use),
             LAZY(a_stream_that_is_set_through_the_handle_is_followed),
             LAZY(the_per_thread_stream_follows_the_context_between_threads),
             LAZY(a_plans_run_neither_allocates_nor_waits),
             LAZY(a_capture_follows_earlier_work_without_waiting),
             LAZY(work_from_just_before_a_capture_is_still_waited_for),
             LAZY(setters_are_refused_while_a_graph_exists), LAZY(a_graph_holds_what_it_uses),
             LAZY(a_setter_neither_waits_nor_frees),
             LAZY(an_adopted_handle_goes_back_on_its_stream),
             LAZY(an_adopted_cublas_handle_keeps_its_settings))
