/* Contexts, streams and threads, watched from inside the fake. */
#include "api/fixture.h"
#include "fakes/fake_cuda.h"

#include <pthread.h>
#include <stdlib.h>

static csl_dnvec *output(void) {
    return vector_of(DOUBLES(0, 0, 0), 0, 3);
}

static csl_stream *new_stream(csl_context *context) {
    csl_stream *stream;
    assert_ok(csl_stream_create(csl_context_cuda(context), &stream));
    return keep(stream);
}

TEST(only_bind_changes_the_current_cuda_context) {
    assert_ok(csl_spmv(gpu, ONE, A, x, ZERO, output(), NULL));
    assert_int_equal(fake_context_depth(), 0);
    assert_refused(csl_context_unbind(gpu), CSL_ERR_ARGUMENT, "not bound");
    assert_ok(csl_context_bind(gpu));
    assert_ok(csl_context_bind(gpu));
    assert_int_equal(fake_context_depth(), 2);
    assert_ok(csl_context_unbind(gpu));
    assert_ok(csl_context_unbind(gpu));
    assert_int_equal(fake_context_depth(), 0);
}

TEST(operands_stay_with_their_cuda_context_and_library) {
    csl_context *other;
    assert_ok(csl_context_create(&(csl_context_options){.device = 1}, &other));
    assert_int_equal(csl_cuda_device(csl_context_cuda(keep(other))), 1);
    assert_refused(csl_spmv(other, ONE, A, x, ZERO, y, NULL), CSL_ERR_ARGUMENT,
                   "A belongs to another CUDA context");
    assert_refused(csl_context_set_stream(gpu, new_stream(other)), CSL_ERR_ARGUMENT,
                   "another CUDA context");

    csl_library *library;
    assert_ok(csl_library_open(csl_cusparse(), &(csl_open_options){.path = getenv("SECOND_FAKE")},
                               &library));
    assert_ok(csl_context_create(&(csl_context_options){.library = keep(library)}, &other));
    assert_refused(csl_spmv(keep(other), ONE, A, x, ZERO, y, NULL), CSL_ERR_ARGUMENT,
                   "another cuSPARSE");

    assert_ok(csl_context_create(NULL, &other));
    assert_ok(csl_spmv(keep(other), ONE, A, x, ZERO, output(), NULL));
}

TEST(a_new_stream_waits_for_the_old) {
    csl_stream *stream = new_stream(gpu);
    csl_stream *current;
    long waits = fake.waits;
    assert_ok(csl_context_set_stream(gpu, stream));
    assert_int_equal(fake.waits, waits + 1);
    assert_ok(csl_context_stream(gpu, &current));
    assert_ptr_equal(keep(current), stream);

    /* One that is set behind our back is followed. */
    csl_function set_stream;
    assert_ok(csl_library_lookup(csl_context_library(gpu), "cusparseSetStream", 0, &set_stream));
    ((int (*)(void *, void *))set_stream)(csl_context_raw(gpu), NULL);
    long synchronisations = fake.synchronisations;
    assert_ok(csl_context_stream(gpu, &current));
    assert_null(current);
    assert_int_equal(fake.synchronisations, synchronisations + 1);
}

static const csl_product_options by_cusparse = {.algorithm = CSL_ALG_DEFAULT};
static int mode_in_call;

static int record_mode(const char *name) {
    csl_function get;
    if (strcmp(name, "cusparseSpMV") == 0 &&
        !csl_library_lookup(csl_context_library(gpu), "cusparseGetPointerMode", 0, &get))
        ((int (*)(void *, int *))get)(csl_context_raw(gpu), &mode_in_call);
    return 0;
}

TEST(the_pointer_mode_follows_the_scalars_and_comes_back) {
    fake.hook = record_mode;
    for (int callers = 0; callers < 2; callers++) {
        for (int on_device = 0; on_device < 2; on_device++) {
            csl_pointer_mode after;
            assert_ok(csl_context_set_pointer_mode(gpu, (csl_pointer_mode)callers));
            assert_ok(csl_spmv(gpu, on_device ? csl_on_device(DOUBLES(1)) : ONE, A, x, ZERO,
                               output(), &by_cusparse));
            assert_int_equal(mode_in_call, on_device);
            assert_ok(csl_context_pointer_mode(gpu, &after));
            assert_int_equal(after, callers);
        }
    }
    fake.hook = NULL;
}

TEST(a_plans_run_neither_allocates_nor_waits) {
    csl_plan *plans[2];
    assert_ok(
        csl_spmv_plan(gpu, A, x, output(), &(csl_product_options){CSL_OP_TRANSPOSE}, &plans[0]));
    assert_ok(csl_spsv_plan(gpu, A, x, output(), NULL, &plans[1]));
    csl_scalar alpha = csl_on_device(DOUBLES(1));
    long before = fake.device_allocations + fake.synchronisations + fake.modules_loaded;
    for (int round = 0; round < 20; round++) {
        if (round % 10 == 0)
            csl_buffer_changed(csl_spmat_values(A));
        assert_ok(csl_spmv_run(plans[0], alpha, NULL, ZERO, NULL));
        assert_ok(csl_spsv_run(plans[1], alpha, NULL, NULL));
    }
    assert_int_equal(fake.device_allocations + fake.synchronisations + fake.modules_loaded, before);

    assert_ok(csl_context_set_stream(gpu, new_stream(gpu)));
    fake.capturing = true;
    assert_ok(csl_spmv_run(keep(plans[0]), ONE, NULL, ZERO, NULL));
    assert_ok(csl_spsv_run(keep(plans[1]), ONE, NULL, NULL));
    assert_refused(csl_spmv(gpu, ONE, A, x, ZERO, y, NULL), CSL_ERR_ARGUMENT,
                   "csl_spmv allocates or waits");
    fake.capturing = false;
}

TEST(a_handle_is_given_up_and_adopted) {
    csl_context *context;
    void *handle;
    assert_ok(csl_context_create(NULL, &context));
    assert_ok(csl_context_give_up(context, &handle));
    assert_refused(csl_context_synchronize(context), CSL_ERR_ARGUMENT, "given up");
    csl_release(context);
    assert_ok(csl_context_adopt(handle, NULL, &context));
    assert_ptr_equal(csl_context_raw(context), handle);
    assert_ok(csl_spmv(context, ONE, A, x, ZERO, output(), NULL));
    csl_release(context);
    fake_delete(handle);
}

static void *intrude(void *status) {
    *(csl_status *)status = csl_context_synchronize(gpu);
    return NULL;
}

static csl_status from_another_thread(void) {
    pthread_t thread;
    csl_status status = CSL_OK;
    pthread_create(&thread, NULL, intrude, &status);
    pthread_join(thread, NULL);
    return status;
}

static csl_status during_call;

static int intrude_on_spmv(const char *name) {
    if (strcmp(name, "cusparseSpMV") == 0)
        during_call = from_another_thread();
    return 0;
}

TEST(overlapping_use_is_an_error_and_moving_is_not) {
    fake.hook = intrude_on_spmv;
    assert_ok(csl_spmv(gpu, ONE, A, x, ZERO, output(), &by_cusparse));
    fake.hook = NULL;
    assert_int_equal(during_call, CSL_ERR_BUSY);
    assert_int_equal(from_another_thread(), CSL_OK);
}

static void *work_alone(void *status) {
    csl_context *context = NULL;
    csl_dnvec *result = NULL;
    csl_plan *plan = NULL;
    const void *descriptor;
    *(bool *)status =
        csl_context_create(NULL, &context) || csl_dnvec_zeros(context, CSL_F64, 3, &result) ||
        csl_spmv_plan(context, A, x, result, &(csl_product_options){CSL_OP_TRANSPOSE}, &plan) ||
        csl_spmv_run(plan, ONE, NULL, ZERO, NULL) || csl_spmat_const_raw(A, &descriptor) ||
        csl_spsv(context, ONE, A, x, result, NULL);
    csl_release(context);
    csl_release(result);
    csl_release(plan);
    return NULL;
}

TEST(threads_share_operands_that_they_only_read) {
    pthread_t threads[32];
    bool failed[32];
    csl_buffer_changed(csl_spmat_get(A).indices); /* so that they race to check it */
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_create(&threads[i], NULL, work_alone, &failed[i]);
    for (size_t i = 0; i < COUNT(threads); i++) {
        pthread_join(threads[i], NULL);
        assert_false(failed[i]);
    }
}

TEST(every_object_describes_itself) {
    csl_spvec *vector;
    csl_plan *plan;
    csl_blas *blas;
    char text[200];
    assert_ok(csl_spvec_create(gpu, 9, 1, INTS(4), DOUBLES(1), 1, &vector));
    assert_ok(csl_spmv_plan(gpu, A, x, y, &(csl_product_options){CSL_OP_TRANSPOSE}, &plan));
    assert_ok(csl_blas_create(gpu, NULL, &blas));
    const struct {
        void *object;
        const char *words;
    } cases[] = {
        {gpu, "context: cuSPARSE 12.6.3 on device 0, default stream"},
        {csl_context_cuda(gpu), "compute capability 9.0"},
        {csl_context_library(gpu), "cuSPARSE 12.6.3 for CUDA 13"},
        {new_stream(gpu), "stream: owned"},
        {csl_spmat_values(A), "buffer: 6 f64"},
        {A, "sparse matrix: CSR, f64, 3 x 3, 6 stored values, i32 indices from 0"},
        {x, "dense vector: f64, 3 elements"},
        {zeros(CSL_C32, 2, 5), "c32, 2 x 5, row-major, ld 5"},
        {keep(vector), "1 of 9 elements, i32 indices from 1"},
        {keep(plan), "SpMV plan: our kernel stream_f64, on a CSR copy, since it is usually faster"},
        {keep(blas), "cuBLAS 13.1.0"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_contains(csl_describe(cases[i].object, text, sizeof text), cases[i].words);
    assert_string_equal(csl_describe(A, text, 7), "sparse");
}

RUN_FIXTURES(F(only_bind_changes_the_current_cuda_context),
             F(operands_stay_with_their_cuda_context_and_library),
             F(a_new_stream_waits_for_the_old),
             F(the_pointer_mode_follows_the_scalars_and_comes_back),
             F(a_plans_run_neither_allocates_nor_waits), F(a_handle_is_given_up_and_adopted),
             F(overlapping_use_is_an_error_and_moving_is_not),
             F(threads_share_operands_that_they_only_read), F(every_object_describes_itself))
