/* Wrong operands are refused by name, before any output is touched. */
#include "api/fixture.h"

#include <sys/wait.h>
#include <unistd.h>

#define REFUSED(call, words) assert_refused(call, CSL_ERR_ARGUMENT, words)

/* The host has one kind of memory, and does not know where an array ends. */
TEST(pointers_of_the_wrong_kind) {
    if (on_host())
        skip();
    double host[4] = {0};
    csl_buffer *buffer;
    csl_buffer *four = DOUBLES(1, 2, 3, 4);
    void *device = csl_buffer_raw(four);
    REFUSED(csl_buffer_borrow(gpu, host, CSL_F64, 4, NULL, &buffer), "not device memory");
    REFUSED(csl_buffer_borrow(gpu, device, CSL_F64, 5, NULL, &buffer), "ends before");
    REFUSED(csl_buffer_upload(gpu, four, csl_array_of(CSL_F64, device, 4)), "is device memory");
}

TEST(pointers_and_arrays) {
    double host[4] = {0};
    csl_buffer *buffer;
    csl_buffer *four = DOUBLES(1, 2, 3, 4);
    char *device = csl_buffer_raw(four);
    REFUSED(csl_buffer_borrow(gpu, NULL, CSL_F64, 4, NULL, &buffer), "not device memory");
    REFUSED(csl_buffer_borrow(gpu, device + 4, CSL_F64, 1, NULL, &buffer), "not aligned");
    REFUSED(csl_buffer_create(gpu, CSL_C64, INT64_MAX / 2, &buffer), "overflows");
    REFUSED(csl_buffer_create(gpu, CSL_F32, -1, &buffer), "negative");
    REFUSED(csl_buffer_create(gpu, (csl_type)0, 1, &buffer), "no csl_type");
    REFUSED(csl_buffer_create(NULL, CSL_F32, 1, &buffer), "context is NULL");
    REFUSED(csl_buffer_view(four, 2, 3, &buffer), "do not lie in");
    REFUSED(csl_buffer_view(four, INT64_MAX, INT64_MAX, &buffer), "do not lie in");
    REFUSED(csl_buffer_upload(gpu, four, ARRAY_OF(float, 1, 2, 3, 4)),
            "array is 4 f32, but buffer is 4 f64");
    REFUSED(csl_buffer_download(gpu, four, CSL_ARRAY(host, 3)), "array is 3 f64");
    REFUSED(csl_buffer_copy(gpu, four, four), "to overlaps from");
}

TEST(dense_layouts) {
    csl_buffer *values = csl_spmat_values(A);
    csl_dnmat *matrix;
    csl_dnvec *vector;
    REFUSED(csl_dnvec_create(gpu, 7, values, &vector), "values has 6 elements, but 7");
    REFUSED(csl_dnvec_set_values(x, INTS(1, 2, 3)), "values is i32");
    REFUSED(csl_dnvec_set_values(x, DOUBLES(1)), "values has 1");
    REFUSED(csl_dnmat_create(gpu, &(csl_dnmat_fields){2, 3, .ld = 2, values}, &matrix), "ld is 2");
    REFUSED(csl_dnmat_create(gpu, &(csl_dnmat_fields){2, 3, .ld = 4, values}, &matrix),
            "7 are needed");
    REFUSED(csl_dnmat_create(gpu, &(csl_dnmat_fields){INT64_MAX, 3, .values = values}, &matrix),
            "overflow");
    REFUSED(csl_dnmat_create(gpu, &(csl_dnmat_fields){1, 3, .values = values, 2, 2}, &matrix),
            "batch_stride is 2");
    REFUSED(csl_dnmat_from_host(gpu, ARRAY_OF(float, 1, 2), 2, 2, CSL_ROW_MAJOR, &matrix),
            "array has 2");
}

TEST(products) {
    csl_buffer *five = DOUBLES(1, 2, 3, 4, 5);
    csl_dnvec *floats = vector_of(buffer_of(ARRAY_OF(float, 1, 2, 3)), 0, 3);
    REFUSED(csl_spmv(gpu, ONE, A, y, ZERO, y, NULL), "y overlaps x");
    REFUSED(csl_spmv(gpu, ONE, A, vector_of(five, 2, 3), ZERO, vector_of(five, 0, 3), NULL),
            "from byte 16 of y");
    REFUSED(csl_spmv(gpu, ONE, A, x, ZERO, vector_of(csl_spmat_values(A), 3, 3), NULL),
            "y overlaps A");
    REFUSED(csl_spmv(gpu, ONE, A, floats, ZERO, y, NULL), "x is f32");
    REFUSED(csl_spmv(gpu, ONE, A, vector_of(five, 0, 2), ZERO, y, NULL), "x is 2 x 1");
    REFUSED(csl_spmv(gpu, ONE, A, x, ZERO, vector_of(five, 0, 4), NULL), "y is 4 x 1");
    REFUSED(csl_spmv(gpu, ONE, NULL, x, ZERO, y, NULL), "A is NULL");
    REFUSED(csl_spmv(gpu, ONE, A, x, ZERO, NULL, NULL), "y is NULL");
    REFUSED(csl_spmv(gpu, ONE, A, x, ZERO, y, &(csl_product_options){(csl_op)3}), "op_a");
    REFUSED(csl_spmv(gpu, ONE, A, x, ZERO, y, &(csl_product_options){.algorithm = CSL_ALG3}),
            "CSL_ALG3");
    REFUSED(csl_spmm(gpu, ONE, A, zeros(CSL_F64, 3, 2), ZERO, zeros(CSL_F64, 3, 4), NULL),
            "C is 3 x 4");
    REFUSED(csl_spsv(gpu, ONE, A, y, y, NULL), "y overlaps x");
    REFUSED(csl_spmat_to_dense(gpu, A, zeros(CSL_F32, 3, 3)), "D is f32");

    csl_plan *plan;
    assert_ok(csl_spmv_plan(gpu, A, x, y, NULL, &plan));
    REFUSED(csl_spmv_run(keep(plan), ONE, vector_of(five, 0, 4), ZERO, NULL),
            "the plan needs it to be 3 x 1");
    REFUSED(csl_spmv_run(plan, ONE, y, ZERO, NULL), "y overlaps x");
    REFUSED(csl_spsv_run(plan, ONE, NULL, NULL), "plan is an SpMV plan");
}

TEST(scalars) {
    REFUSED(csl_spmv(gpu, csl_complex(1, 1), A, x, ZERO, y, NULL), "alpha has an imaginary part");
    REFUSED(csl_spmv(gpu, ONE, A, x, csl_on_device(INTS(1)), y, NULL), "beta is i32");
    REFUSED(csl_spmv(gpu, csl_on_device(NULL), A, x, ZERO, y, NULL), "its buffer is NULL");
    REFUSED(csl_spmv(gpu, csl_on_device(csl_dnvec_values(y)), A, x, ZERO, y, NULL),
            "overlaps alpha");
}

TEST(blas) {
    csl_blas *cublas;
    csl_scalar result = csl_on_device(csl_dnvec_values(y));
    assert_ok(csl_blas_create(gpu, NULL, &cublas));
    REFUSED(csl_blas_axpy(keep(cublas), ONE, x, y, &(csl_strides){3, 2}), "x has only 2");
    REFUSED(csl_blas_axpy(cublas, ONE, x, y, &(csl_strides){.y = 2}),
            "y has 2 elements at its stride");
    REFUSED(csl_blas_axpy(cublas, ONE, x, y, &(csl_strides){.x = -1}), "the stride of x");
    REFUSED(csl_blas_copy(cublas, y, y, NULL), "y overlaps x");
    REFUSED(csl_blas_dot(cublas, CSL_OP_NONE, x, y, &result, NULL), "result overlaps y");
    REFUSED(csl_blas_iamax(cublas, x, &result, NULL), "result is f64, but must be i32");
    csl_dnmat *square = zeros(CSL_F64, 2, 2);
    REFUSED(csl_blas_gemm(cublas, CSL_OP_NONE, CSL_OP_NONE, ONE, square, square, ZERO, square),
            "C overlaps A");
    REFUSED(csl_blas_gemm(cublas, CSL_OP_NONE, CSL_OP_NONE, ONE, square, zeros(CSL_F64, 3, 2), ZERO,
                          zeros(CSL_F64, 2, 2)),
            "op(B) is 3 x 2");
    result = csl_real(0);
    assert_ok(csl_blas_dot(cublas, CSL_OP_NONE, y, y, &result, NULL));
}

TEST(a_context_is_refused_after_fork) {
    pid_t child = fork();
    if (child == 0) {
        csl_status status = csl_spmv(gpu, ONE, A, x, ZERO, y, NULL);
        csl_release(A); /* must not call the driver */
        _exit((int)status);
    }
    int status = 0;
    waitpid(child, &status, 0);
    assert_true(WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), CSL_ERR_FORKED);
}

RUN_FIXTURES(F(pointers_of_the_wrong_kind), F(pointers_and_arrays), F(dense_layouts), F(products),
             F(scalars), F(blas), F(a_context_is_refused_after_fork))
