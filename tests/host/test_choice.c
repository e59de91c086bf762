/* Which device a context gets, and what it says about that. The GPUs are the fake's two. */
#include "api/fixture.h"
#include "api/releases.h"
#include "fakes/fake_calls.h"
#include "support/world.h"
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const csl_context_options anywhere = {CSL_DEVICE_ANY};

static csl_context *made_with(const csl_context_options *options) {
    csl_context *context;
    assert_ok(csl_context_create(options, &context));
    return keep(context);
}

static void expect_passed_over(csl_context *context, csl_status wanted, const char *words) {
    char text[400];
    csl_status why;
    assert_int_equal(csl_context_device(context), CSL_DEVICE_HOST);
    assert_contains(csl_context_why_not_gpu(context, &why), words);
    assert_int_equal(why, wanted);
    assert_contains(csl_describe(context, text, sizeof text), "context: on the host, since ");
    assert_contains(text, words);
}

static void put_back(const char *variable) {
    const char *fake_library = getenv("CSL_NVRTC");
    setenv(variable, fake_library ? fake_library : "", 1);
}

static bool is_chosen(const csl_component *component, const char *variable) {
    csl_library *library;
    setenv(variable, "none", 1);
    csl_library_default(component, NULL, &library);
    put_back(variable);
    return keep(library);
}

/* First, while nothing is loaded. */
TEST(the_host_opens_no_nvidia_file) {
    struct world w = {0};
    assert_false(make_operands(&w, &(csl_context_options){CSL_DEVICE_HOST}) || use_plans(&w) ||
                 make_matrices(&w) || use_vectors(&w));
    expect_passed_over(w.context, CSL_OK, "the options ask for the host");
    release_all(&w);
    assert_int_equal(fake.calls, 0);
    assert_false(is_chosen(csl_driver(), "CSL_DRIVER") ||
                 is_chosen(csl_cusparse(), "CSL_CUSPARSE") ||
                 is_chosen(csl_cublas(), "CSL_CUBLAS"));
}

TEST(only_any_falls_back_where_a_library_is_missing) {
    const struct {
        const char *variable, *words;
        csl_status status;
    } lacks[] = {{"CSL_DRIVER", "no NVIDIA driver", CSL_ERR_NO_DRIVER},
                 {"CSL_CUSPARSE", "no cuSPARSE", CSL_ERR_NOT_FOUND}};
    for (size_t i = 0; i < COUNT(lacks); i++) {
        csl_context *context;
        setenv(lacks[i].variable, "none", 1);
        assert_refused(csl_context_create(NULL, &context), lacks[i].status, lacks[i].words);
        expect_passed_over(made_with(&anywhere), lacks[i].status, lacks[i].words);
        put_back(lacks[i].variable);
    }
}

static int broken_gpus;

static int refuse_a_gpu(const char *name) {
    return strcmp(name, "cuDevicePrimaryCtxRetain") == 0 && broken_gpus-- > 0 ? UNKNOWN_ERROR : 0;
}

TEST(any_takes_the_first_gpu_that_works) {
    const int wanted[] = {0, 1, CSL_DEVICE_HOST};
    for (int broken = 0; broken <= 2; broken++) {
        broken_gpus = broken;
        fake.hook = refuse_a_gpu;
        csl_context *context = made_with(&anywhere);
        fake.hook = NULL;
        assert_int_equal(csl_context_device(context), wanted[broken]);
        if (broken == 2)
            expect_passed_over(context, CSL_ERR_NVIDIA, "cuDevicePrimaryCtxRetain failed");
        else
            assert_null(csl_context_why_not_gpu(context, NULL));
    }
}

static void *no_memory(void *state, size_t bytes, void *stream) {
    FAIL("the host used the GPU's allocator: %p %zu %p", state, bytes, stream);
}

static void no_free(void *state, void *memory, size_t bytes) {
    no_memory(state, bytes, memory);
}

TEST(the_fallback_leaves_out_what_was_meant_for_a_gpu) {
    const csl_context_options options = {CSL_DEVICE_ANY,
                                         .library = keep(fake_release(CSL_VERSION(12, 6, 3))),
                                         .allocator = &(csl_allocator){no_memory, no_free}};
    fake.device_count = 0;
    csl_context *context = made_with(&options);
    fake.device_count = 2;
    expect_passed_over(context, CSL_ERR_NO_DEVICE, "sees no GPU");
}

TEST(wrong_options_are_refused_with_or_without_a_gpu) {
    const struct {
        csl_context_options options;
        const char *words;
    } wrong[] = {
        {{-3}, "options->device is -3"},
        {{CSL_DEVICE_ANY, .allocator = &(csl_allocator){no_memory}}, "needs both its functions"},
        {{CSL_DEVICE_ANY, .parallel = &(csl_parallel){0}}, "options->parallel needs"},
        {{CSL_DEVICE_HOST, .library = keep(fake_release(CSL_VERSION(12, 6, 3)))},
         "does not run on the host"},
        {{1, csl_context_cuda(gpu)}, "is on the host"},
    };
    for (size_t i = 0; i < 2 * COUNT(wrong); i++) {
        csl_context *context;
        fake.device_count = 2 * (int)(i % 2);
        assert_refused(csl_context_create(&wrong[i / 2].options, &context), CSL_ERR_ARGUMENT,
                       wrong[i / 2].words);
    }
}

TEST(a_stream_decides_where_any_goes) {
    csl_context *second = made_with(&(csl_context_options){1});
    csl_context *owners[] = {gpu, second};
    for (size_t i = 0; i < COUNT(owners); i++)
        assert_int_equal(csl_context_device(made_with(&(csl_context_options){
                             CSL_DEVICE_ANY, .stream = new_stream(owners[i])})),
                         csl_context_device(owners[i]));
    csl_context *context;
    const csl_context_options options = {CSL_DEVICE_ANY, .stream = new_stream(second)};
    fake.failing_call = fake.calls + 1;
    assert_refused(csl_context_create(&options, &context), CSL_ERR_NVIDIA, "failed");
}

TEST(the_operands_of_host_and_gpu_do_not_mix) {
    struct world w = {0};
    csl_blas *blas;
    csl_library *cublas;
    assert_false(make_operands(&w, NULL) || use_plans(&w) || use_vectors(&w));
    assert_refused(csl_spmv(w.context, ONE, A, w.in, ZERO, w.out, NULL), CSL_ERR_ARGUMENT,
                   "A is on the host, but is needed on device 0");
    assert_refused(csl_spmv(gpu, ONE, A, w.in, ZERO, y, NULL), CSL_ERR_ARGUMENT,
                   "x is on device 0, but is needed on the host");
    assert_refused(csl_spmv(gpu, csl_on_device(csl_dnvec_values(w.in)), A, x, ZERO, y, NULL),
                   CSL_ERR_ARGUMENT, "alpha is on device 0");
    assert_refused(csl_dnvec_set_values(x, csl_dnvec_values(w.in)), CSL_ERR_ARGUMENT,
                   "values is on device 0");
    assert_refused(csl_context_set_stream(gpu, w.stream), CSL_ERR_ARGUMENT,
                   "stream is on device 0");
    assert_ok(csl_library_default(csl_cublas(), NULL, &cublas));
    assert_refused(csl_blas_create(gpu, keep(cublas), &blas), CSL_ERR_ARGUMENT,
                   "does not run on the host");
    release_all(&w);
}

static bool graphs_hold_their_operands(void) {
    struct world w = {0};
    void *graph;
    if (make_operands(&w, NULL) || use_plans(&w))
        return false;
    cuStreamBeginCapture_v2(csl_stream_raw(w.stream));
    bool failed = csl_spmv_run(w.plans[0], ONE, NULL, ZERO, NULL);
    cuStreamEndCapture(csl_stream_raw(w.stream), &graph);
    return !failed && csl_dnvec_set_values(w.in, csl_dnvec_values(w.in)) == CSL_ERR_ARGUMENT;
}

TEST(the_child_of_a_process_that_used_the_host_has_all_of_a_gpu) {
    if (fork() == 0)
        _exit(!graphs_hold_their_operands());
    int status = 1;
    wait(&status);
    assert_int_equal(status, 0);
}

RUN_FIXTURES(F(the_host_opens_no_nvidia_file),
             F(the_child_of_a_process_that_used_the_host_has_all_of_a_gpu),
             F(only_any_falls_back_where_a_library_is_missing),
             F(any_takes_the_first_gpu_that_works),
             F(the_fallback_leaves_out_what_was_meant_for_a_gpu),
             F(wrong_options_are_refused_with_or_without_a_gpu), F(a_stream_decides_where_any_goes),
             F(the_operands_of_host_and_gpu_do_not_mix))
