/* Any order of release is right, and memory goes only after the work on it. */
#include "api/fixture.h"
#include "fakes/fake_cuda.h"

enum { OBJECTS = 7 };

static void release_in_order(unsigned order) {
    csl_stream *stream;
    csl_context *context;
    csl_spmat *matrix;
    csl_buffer *buffer;
    csl_dnvec *in;
    csl_dnvec *out;
    csl_plan *plan;
    assert_ok(csl_stream_create(csl_context_cuda(gpu), &stream));
    assert_ok(csl_context_create(&(csl_context_options){.stream = stream}, &context));
    assert_ok(csl_spmat_convert(context, A, CSL_CSC, &matrix));
    assert_ok(csl_buffer_create(context, CSL_F64, 3, &buffer));
    assert_ok(csl_dnvec_create(context, 3, buffer, &in));
    assert_ok(csl_dnvec_zeros(context, CSL_F64, 3, &out));
    assert_ok(csl_spmv_plan(context, matrix, in, out, NULL, &plan));
    void *objects[OBJECTS] = {stream, context, matrix, buffer, in, out, plan};
    for (unsigned left = OBJECTS; left; order /= left--) {
        void **next = &objects[order % left];
        plan = *next == plan ? NULL : plan;
        csl_release(*next);
        *next = objects[left - 1];
        if (plan)
            assert_ok(csl_spmv_run(plan, ONE, NULL, ZERO, NULL));
    }
}

TEST(every_order_of_release_leaves_nothing) {
    release_in_order(0); /* so that the kernels are loaded */
    long live = fake.live;
    for (unsigned order = 0; order < 5040; order++) {
        release_in_order(order);
        assert_int_equal(fake.live, live);
    }
    csl_release(NULL);
}

static bool copies(csl_buffer *values) {
    csl_plan *plan;
    char text[256];
    assert_ok(csl_spmat_set_buffers(gpu, A, NULL, NULL, NULL, values));
    assert_ok(csl_spmv_plan(gpu, A, x, y, &(csl_product_options){CSL_OP_TRANSPOSE}, &plan));
    return strstr(csl_describe(keep(plan), text, sizeof text), "copy");
}

TEST(values_that_change_unseen_get_no_copy) {
    csl_buffer *owned = csl_retain(csl_spmat_values(A));
    csl_buffer *borrowed;
    assert_true(copies(keep(owned)));
    void *pointer = csl_buffer_raw(owned);
    assert_false(copies(owned));
    assert_ok(csl_buffer_borrow(gpu, pointer, CSL_F64, 6, NULL, &borrowed));
    assert_false(copies(keep(borrowed)));
    assert_ok(csl_buffer_borrow(gpu, pointer, CSL_F64, 6,
                                &(csl_borrow_options){.reports_changes = true}, &borrowed));
    assert_true(copies(keep(borrowed)));
}

TEST(raw_descriptors_are_lent_and_follow_the_values) {
    csl_spvec *vector;
    void *first;
    const void *second;
    char text[256];
    assert_ok(csl_spvec_create(gpu, 3, 1, INTS(1), DOUBLES(1), 0, &vector));
    assert_ok(csl_spvec_const_raw(keep(vector), &second));
    assert_null(strstr(csl_describe(csl_spvec_values(vector), text, sizeof text), "unseen"));
    assert_ok(csl_spvec_raw(vector, &first));
    assert_ptr_equal(first, second);
    assert_contains(csl_describe(csl_spvec_values(vector), text, sizeof text), "unseen");

    csl_buffer *values = DOUBLES(4, 5, 6);
    assert_ok(csl_spvec_set_values(vector, values));
    assert_ok(csl_dnvec_raw(x, &first));
    assert_ok(csl_dnvec_set_values(x, values));
    assert_ptr_equal(csl_spvec_get(vector).values, csl_dnvec_get(x).values);
    assert_ok(csl_spmat_set_triangle(A, CSL_UPPER, CSL_UNIT));
    assert_ok(csl_spmat_raw(A, &first));
    assert_int_equal(csl_spmat_get(A).triangle, CSL_UPPER);
}

RUN_FIXTURES(F(every_order_of_release_leaves_nothing),

             F(values_that_change_unseen_get_no_copy),
             F(raw_descriptors_are_lent_and_follow_the_values))
