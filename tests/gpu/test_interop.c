/* The caller's own memory, streams, CUDA contexts and handles, against the real driver. */
#include "gpu/driver.h"
#include "gpu/large.h"

#include <pthread.h>

static const int offsets[] = {0, 1, 3, 6};
static const int columns[] = {0, 0, 1, 0, 1, 2};
static const double values[] = {2, 1, 4, 1, 1, 8};

/* Callable from any thread. */
static bool multiplies(csl_context *context) {
    csl_spmat *A = NULL;
    csl_dnvec *x = NULL;
    csl_dnvec *y = NULL;
    double v[] = {1, 2, 3};
    bool failed = csl_csr_from_host(context, 3, 3, CSL_ARRAY(offsets, 4), CSL_ARRAY(columns, 6),
                                    CSL_ARRAY(values, 6), &A) ||
                  csl_dnvec_from_host(context, CSL_ARRAY(v, 3), &x) ||
                  csl_dnvec_zeros(context, CSL_F64, 3, &y) ||
                  csl_spmv(context, csl_real(1), A, x, csl_real(0), y, NULL) ||
                  csl_dnvec_to_host(context, y, CSL_ARRAY(v, 3));
    csl_release(A);
    csl_release(x);
    csl_release(y);
    return !failed && v[0] == 2 && v[1] == 9 && v[2] == 27;
}

static void *current_context(void) {
    void *current = NULL;
    ((int (*)(void **))driver_function("cuCtxGetCurrent"))(&current);
    return current;
}

SWEEP(the_current_cuda_context_is_left_alone, 1) {
    EXPECT(multiplies(gpu) && !current_context());
    MUST(csl_context_bind(gpu));
    EXPECT(multiplies(gpu) && current_context() == csl_cuda_raw(csl_context_cuda(gpu)));
    MUST(csl_context_unbind(gpu));
    EXPECT(!current_context());
}

SWEEP(borrowed_pointers_are_checked_with_the_driver, 1) {
    char *device = NULL;
    char *pooled = NULL;
    void *pinned = NULL;
    csl_buffer *buffer;
    DRIVER(cuMemAlloc_v2, WORD(&device), 800);
    DRIVER(cuMemAllocAsync, WORD(&pooled), 800, 0);
    DRIVER(cuMemAllocHost_v2, WORD(&pinned), 800);
    MUST(csl_buffer_borrow(gpu, device + 8, CSL_F64, 99, NULL, &buffer));
    csl_release(buffer);
    MUST(csl_buffer_borrow(gpu, pooled, CSL_F64, 100, NULL, &buffer));
    csl_release(buffer);
    MUST_FAIL(csl_buffer_borrow(gpu, device + 8, CSL_F64, 100, NULL, &buffer), CSL_ERR_ARGUMENT,
              "ends before");
    MUST_FAIL(csl_buffer_borrow(gpu, pooled, CSL_F64, 1 << 24, NULL, &buffer), CSL_ERR_ARGUMENT,
              "ends before");
    MUST_FAIL(csl_buffer_borrow(gpu, pinned, CSL_F64, 1, NULL, &buffer), CSL_ERR_ARGUMENT,
              "not device memory");
    DRIVER(cuMemFree_v2, WORD(device));
    MUST_FAIL(csl_buffer_borrow(gpu, device, CSL_F64, 1, NULL, &buffer), CSL_ERR_ARGUMENT,
              "not device memory");
    DRIVER(cuMemFree_v2, WORD(pooled));
    DRIVER(cuMemFreeHost, WORD(pinned));
}

SWEEP(an_adopted_cuda_context_works_and_keeps_to_itself, 1) {
    void *raw = NULL;
    EXPECT(((int (*)(void **, unsigned, int))driver_function("cuCtxCreate_v2"))(&raw, 0, 0) == 0);
    csl_cuda *cuda;
    csl_context *other;
    csl_buffer *buffer;
    MUST(csl_cuda_adopt(NULL, &cuda));
    MUST(csl_context_create(&(csl_context_options){.cuda = keep(cuda)}, &other));
    EXPECT(multiplies(keep(other)) && multiplies(gpu) && current_context() == raw);
    MUST(csl_buffer_create(other, CSL_F32, 4, &buffer));
    MUST_FAIL(csl_buffer_zero(gpu, keep(buffer)), CSL_ERR_ARGUMENT, "another CUDA context");
    MUST_FAIL(csl_buffer_borrow(gpu, csl_buffer_raw(buffer), CSL_F32, 4, NULL, &buffer),
              CSL_ERR_ARGUMENT, "another CUDA context");
    csl_stream *stream;
    MUST_FAIL(csl_stream_borrow(cuda, csl_stream_raw(use_new_stream()), &stream), CSL_ERR_ARGUMENT,
              "another CUDA context");
}

SWEEP(a_handle_is_given_up_and_adopted, 1) {
    csl_context *context;
    void *handle;
    MUST(csl_context_create(&(csl_context_options){.stream = use_new_stream()}, &context));
    MUST(csl_context_give_up(context, &handle));
    csl_release(context);
    MUST(csl_context_adopt(handle, NULL, &context));
    MUST(csl_context_set_pointer_mode(keep(context), CSL_POINTER_DEVICE));
    EXPECT(multiplies(context));
    csl_pointer_mode mode;
    MUST(csl_context_pointer_mode(context, &mode));
    EXPECT(mode == CSL_POINTER_DEVICE);
}

/* Each product reads the one before, so any race between the streams shows in the result. */
SWEEP(work_stays_in_order_across_streams, 3) {
    struct csr a = random_csr(CSL_F64, BAND, 400000, 400000, 1);
    struct host v = host_random(CSL_F64, a.rows, 1, 100);
    csl_spmat *A = put_csr(a, CSL_F64, CSL_I32);
    struct dense x[] = {put_dense(&v, vector_layout(CSL_F64)),
                        put_dense(&v, vector_layout(CSL_F64))};
    csl_stream *streams[] = {use_new_stream(), use_new_stream(), NULL};
    for (int i = 0; i < 12; i++)
        v = csr_product(1, a, CSL_OP_NONE, v, 0, v);
    for (int i = 0; i < 12; i++) {
        MUST(csl_context_set_stream(gpu, streams[i % 3]));
        MUST(
            csl_spmv(gpu, csl_real(1), A, x[i % 2].vector, csl_real(0), x[1 - i % 2].vector, NULL));
    }
    expect_dense(x[0], &v);
}

static void *work_alone(void *right) {
    csl_context *context = NULL;
    *(bool *)right = csl_context_create(NULL, &context) == CSL_OK && multiplies(context);
    csl_release(context);
    return NULL;
}

SWEEP(threads_work_on_their_own_contexts, 1) {
    pthread_t threads[32];
    bool right[32];
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_create(&threads[i], NULL, work_alone, &right[i]);
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < COUNT(threads); i++)
        EXPECT(right[i]);
}

SWEEP(running_out_of_device_memory_passes, 1) {
    csl_buffer *buffer;
    MUST_FAIL(csl_buffer_create(gpu, CSL_F64, (int64_t)1 << 40, &buffer), CSL_ERR_NO_DEVICE_MEMORY,
              "out of GPU memory");
    EXPECT(multiplies(gpu));
}

static void multiply_anew(csl_context **context) {
    csl_spmat *A;
    csl_dnvec *x;
    csl_dnvec *y;
    double v[] = {3};
    MUST(csl_context_create(NULL, context) ||
         csl_csr_from_host(*context, 1, 1, CSL_ARRAY(((int[]){0, 1}), 2),
                           CSL_ARRAY(((int[]){0}), 1), CSL_ARRAY(v, 1), &A) ||
         csl_dnvec_from_host(*context, CSL_ARRAY(v, 1), &x) ||
         csl_dnvec_zeros(*context, CSL_F64, 1, &y) ||
         csl_spmv(*context, csl_real(1), A, x, csl_real(0), y, NULL) ||
         csl_dnvec_to_host(*context, y, CSL_ARRAY(v, 1)));
    EXPECT(v[0] == 9);
}

/* What was made before the reset is dead, and is never released. */
SWEEP(a_new_context_works_after_a_device_reset, 1) {
    multiply_anew(&gpu);
    EXPECT(((int (*)(int))driver_function("cuDevicePrimaryCtxReset_v2"))(0) == 0);
    multiply_anew(&gpu);
}

/* Mixed scalars need a kernel that nothing has loaded yet. */
SWEEP(a_kernel_is_loaded_under_capture, 1) {
    struct host y = {1, 1, (number[]){5}};
    struct dense Y =
        put_dense(&y, (struct dense_layout){CSL_F64, CSL_COLUMN_MAJOR, .batch_count = 1});
    csl_buffer *two = upload(CSL_F64, &(number){2}, 1, 0);
    csl_spvec *x;
    MUST(csl_spvec_create(gpu, 1, 1, upload(CSL_I32, &(number){0}, 1, 0), two, 0, &x));
    keep(x);
    capture_runs();
    MUST_RUN(csl_spvec_axpby(gpu, csl_on_device(two), x, csl_real(3), Y.vector));
    expect_dense(Y, &(struct host){1, 1, (number[]){19}});
}

GPU_TESTS(T(a_new_context_works_after_a_device_reset), T(a_kernel_is_loaded_under_capture),
          T(the_current_cuda_context_is_left_alone),
          T(borrowed_pointers_are_checked_with_the_driver),
          T(an_adopted_cuda_context_works_and_keeps_to_itself), T(a_handle_is_given_up_and_adopted),
          T(work_stays_in_order_across_streams), T(threads_work_on_their_own_contexts),
          T(running_out_of_device_memory_passes))
