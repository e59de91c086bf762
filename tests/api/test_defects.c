/* Which input is steered around a release's defects, and which is refused. */
#include "api/fixture.h"
#include "api/releases.h"

#include <pthread.h>

static csl_context *on_release(int version) {
    const csl_context_options options = {.library = keep(fake_release(version))};
    csl_context *context;
    assert_ok(csl_context_create(&options, &context));
    return keep(context);
}

static const char *described(csl_plan *plan) {
    static char text[200];
    return csl_describe(keep(plan), text, sizeof text);
}

/* Whether a plan takes COO for a matrix whose rows all have this length. */
static bool avoids_csr(csl_context *context, csl_type type, int rows, int length) {
    static int offsets[1001];
    static int columns[1000 * 128];
    static double values[2 * COUNT(columns)];
    for (int k = 0; k < rows * length; k++) {
        offsets[k / length + 1] = k + 1;
        columns[k] = k % length;
    }
    csl_spmat *matrix;
    csl_dnvec *in;
    csl_dnvec *out;
    csl_plan *plan;
    assert_ok(csl_csr_from_host(context, rows, length, CSL_ARRAY(offsets, rows + 1),
                                CSL_ARRAY(columns, rows * length),
                                csl_array_of(type, values, (int64_t)rows * length), &matrix));
    assert_ok(csl_dnvec_zeros(context, type, length, &in));
    assert_ok(csl_dnvec_zeros(context, type, rows, &out));
    assert_ok(csl_spmv_plan(context, keep(matrix), keep(in), keep(out),
                            &(csl_product_options){.algorithm = CSL_ALG_DEFAULT}, &plan));
    return strstr(described(plan), "COO");
}

TEST(spmv_avoids_csr_only_where_a_tile_could_span_32_rows) {
    assert_false(avoids_csr(gpu, CSL_F64, 31, 3));
    assert_true(avoids_csr(gpu, CSL_F64, 32, 3));
    assert_false(avoids_csr(gpu, CSL_F64, 33, 3));
    assert_true(avoids_csr(gpu, CSL_C64, 384 + 32, 1));
    assert_true(avoids_csr(gpu, CSL_C64, 1000, 12));
    assert_false(avoids_csr(gpu, CSL_F64, 1000, 12));
    assert_true(avoids_csr(gpu, CSL_F64, 999, 112));
    assert_false(avoids_csr(on_release(CSL_VERSION(12, 9, 8)), CSL_F64, 32, 3));
}

/* A lower triangle, in which entry (i, j) is 100 i + j. */
static csl_spmat *triangle(int rows, int base) {
    static int offsets[64 + 1];
    static int columns[64 * 65 / 2];
    static float values[COUNT(columns)];
    int nnz = 0;
    offsets[0] = base;
    for (int i = 0; i < rows; offsets[++i] = nnz + base) {
        for (int j = 0; j <= i; j++, nnz++) {
            columns[nnz] = j + base;
            values[nnz] = (float)(100 * i + j);
        }
    }
    const csl_spmat_arrays arrays = {.offsets = CSL_ARRAY(offsets, rows + 1),
                                     .indices = CSL_ARRAY(columns, nnz),
                                     .values = CSL_ARRAY(values, nnz)};
    csl_spmat *matrix;
    assert_ok(csl_spmat_from_host(gpu, &(csl_spmat_fields){CSL_CSR, rows, rows, .base = base},
                                  &arrays, &matrix));
    return keep(matrix);
}

/* Each entry's value must name the row that the result gives it. */
static void expect_rows(csl_spmat *matrix, csl_format format) {
    static int rows[64 * 65 / 2];
    static float values[COUNT(rows)];
    csl_spmat *result;
    assert_ok(csl_spmat_convert(gpu, matrix, format, &result));
    csl_spmat_fields f = csl_spmat_get(keep(result));
    assert_ok(csl_buffer_download(gpu, format == CSL_COO ? f.row_indices : f.indices,
                                  CSL_ARRAY(rows, f.nnz)));
    assert_ok(csl_buffer_download(gpu, f.values, CSL_ARRAY(values, f.nnz)));
    for (int k = 0; k < f.nnz; k++)
        assert_int_equal(rows[k] - f.base, (int)values[k] / 100);
}

/* The fake fails on such a tile. 64 rows have 2,080 entries, which is 32 more than whole tiles. */
TEST(conversions_give_cusparse_no_tile_of_32_rows) {
    const int sizes[] = {31, 32, 33, 63, 64};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        csl_spmat *matrix = triangle(sizes[i], (int)i % 2);
        expect_rows(matrix, CSL_COO);
        expect_rows(matrix, CSL_CSC);
    }
}

static long allocations_in_spmv(csl_spmat *matrix, csl_dnvec *in, csl_dnvec *out) {
    long before = fake.device_allocations;
    assert_ok(csl_spmv(gpu, ONE, matrix, in, ZERO, out, NULL));
    return fake.device_allocations - before;
}

TEST(one_call_spmv_lists_the_rows_once_for_each_structure) {
    csl_spmat *matrix = triangle(32, 0);
    csl_buffer *offsets = csl_spmat_get(matrix).offsets;
    csl_dnvec *in;
    csl_dnvec *out;
    assert_ok(csl_dnvec_zeros(gpu, CSL_F32, 32, &in));
    assert_ok(csl_dnvec_zeros(gpu, CSL_F32, 32, &out));
    assert_true(allocations_in_spmv(matrix, keep(in), keep(out)) >= 1);
    csl_buffer_changed(csl_spmat_values(matrix));
    assert_int_equal(allocations_in_spmv(matrix, in, out), 0);
    csl_buffer_changed(offsets);
    assert_int_equal(allocations_in_spmv(matrix, in, out), 1);
    assert_ok(csl_spmat_set_buffers(gpu, matrix, offsets, NULL, NULL, NULL));
    assert_int_equal(allocations_in_spmv(matrix, in, out), 1);
    assert_int_equal(allocations_in_spmv(matrix, in, out), 0);
}

static void *multiply_alone(void *matrix) {
    csl_context *context = NULL;
    csl_dnvec *in = NULL;
    csl_dnvec *out = NULL;
    bool failed = csl_context_create(NULL, &context) ||
                  csl_dnvec_zeros(context, CSL_F32, 32, &in) ||
                  csl_dnvec_zeros(context, CSL_F32, 32, &out);
    for (int i = 0; i < 100 && !failed; i++)
        failed = csl_spmv(context, ONE, matrix, in, ZERO, out, NULL);
    csl_release(context);
    csl_release(in);
    csl_release(out);
    return failed ? NULL : matrix;
}

TEST(threads_share_a_matrix_s_row_list) {
    pthread_t threads[32];
    csl_spmat *matrix = triangle(32, 0);
    csl_buffer_changed(csl_spmat_get(matrix).offsets); /* so that they also race to drop it */
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_create(&threads[i], NULL, multiply_alone, matrix);
    for (size_t i = 0; i < COUNT(threads); i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
}

static int refuse_generic_solves(const char *name) {
    return strstr(name, "SpSV") || strstr(name, "SpSM");
}

TEST(old_releases_solve_without_spsv_and_spsm) {
    csl_context *old = on_release(CSL_VERSION(12, 1, 0));
    csl_dnvec *out;
    csl_plan *plan;
    assert_ok(csl_dnvec_zeros(old, CSL_F64, 3, &out));
    assert_ok(csl_spsv_plan(old, A, x, keep(out), &(csl_solve_options){CSL_OP_TRANSPOSE}, &plan));
    assert_contains(described(plan), "upper triangle of CSR copy, by bsrsm2");
    csl_buffer_changed(csl_spmat_values(A));
    long waits = fake.synchronisations;
    fake.hook = refuse_generic_solves;
    csl_status status = csl_spsv_run(plan, ONE, NULL, NULL);
    fake.hook = NULL;
    assert_ok(status);
    assert_int_equal(fake.synchronisations, waits);
}

TEST(a_row_longer_than_the_matrix_is_wide_is_not_preprocessed) {

    for (int length = 2; length <= 3; length++) {
        csl_spmat *matrix;
        csl_dnmat *B;
        csl_dnmat *C;
        csl_plan *plan;
        assert_ok(csl_csr_from_host(gpu, 2, 2, ARRAY_OF(int, 0, length, 4),
                                    ARRAY_OF(int, 1, 1, 1, 1), ARRAY_OF(double, 1, 2, 3, 4),
                                    &matrix));
        assert_ok(csl_dnmat_zeros(gpu, CSL_F64, 2, 2, CSL_ROW_MAJOR, &B));
        assert_ok(csl_dnmat_zeros(gpu, CSL_F64, 2, 2, CSL_ROW_MAJOR, &C));
        assert_ok(csl_spmm_plan(gpu, keep(matrix), keep(B), keep(C),
                                &(csl_product_options){.algorithm = CSL_ALG3}, &plan));
        const char *choice = described(plan);
        assert_int_equal(!strstr(choice, "preprocessed"), length > 2);
        assert_int_equal(!strstr(choice, "ALG3"), length > 2);
    }
}

TEST(a_plan_never_runs_alg3_without_preprocessing) {
    csl_plan *plan;
    assert_ok(csl_spmm_plan(gpu, A, zeros(CSL_F64, 3, 2), zeros(CSL_F64, 3, 2), NULL, &plan));
    assert_contains(described(plan), "ALG3, preprocessed");
}

TEST(spsm_refuses_a_device_alpha_under_capture) {
    csl_scalar alpha = csl_on_device(DOUBLES(2));
    csl_stream *stream;
    csl_plan *plan;
    assert_ok(csl_stream_create(csl_context_cuda(gpu), &stream));
    assert_ok(csl_context_set_stream(gpu, keep(stream)));
    assert_ok(csl_spsm_plan(gpu, A, zeros(CSL_F64, 3, 2), zeros(CSL_F64, 3, 2), NULL, &plan));
    assert_ok(csl_spsm_run(keep(plan), alpha, NULL, NULL));
    fake.capturing = true;
    csl_status on_host = csl_spsm_run(plan, ONE, NULL, NULL);
    csl_status on_device = csl_spsm_run(plan, alpha, NULL, NULL);
    fake.capturing = false;
    assert_int_equal(on_host, CSL_OK);
    assert_refused(on_device, CSL_ERR_UNSUPPORTED, "only host scalars");
}

TEST(sddmm_is_not_preprocessed_when_very_tall_and_dense) {
    enum { ROWS = 1 << 21 };
    static int offsets[ROWS + 1];
    static int columns[ROWS];
    static float values[ROWS];
    for (int i = 0; i <= ROWS; i++)
        offsets[i] = i;
    for (int cols = 1; cols <= 1000; cols *= 1000) {
        csl_spmat *C;
        csl_plan *plan;
        assert_ok(csl_csr_from_host(gpu, ROWS, cols, CSL_ARRAY(offsets, ROWS + 1),
                                    CSL_ARRAY(columns, ROWS), CSL_ARRAY(values, ROWS), &C));
        assert_ok(csl_sddmm_plan(gpu, zeros(CSL_F32, ROWS, 1), zeros(CSL_F32, 1, cols), keep(C),
                                 NULL, &plan));
        assert_int_equal(!strstr(described(plan), "preprocessed"), cols == 1);
    }
}

TEST(cusparse_11_refuses_custom_operators) {
    csl_context *old = on_release(CSL_VERSION(11, 7, 5));
    csl_plan *plan;
    assert_refused(
        csl_spmm_op_plan(old, A, zeros(CSL_F64, 3, 0), zeros(CSL_F64, 3, 0), NULL, &plan),
        CSL_ERR_UNSUPPORTED, "custom operators; that is fixed in 12.0.0");
}

TEST(spmv_never_gets_arrays_that_are_off_a_16_byte_boundary) {
    const csl_product_options plain = {.algorithm = CSL_ALG_DEFAULT};
    csl_spmat_fields f = {CSL_COO, 3, 3, 3, .row_indices = INTS(0, 1, 2), .indices = INTS(0, 1, 2)};
    csl_buffer *six = DOUBLES(1, 2, 3, 4, 5, 6);
    csl_spmat *matrix;
    csl_plan *plan;
    for (int first = 0; first < 2; first++) {
        f.values = csl_dnvec_values(vector_of(six, first, 3));
        assert_ok(csl_spmat_create(gpu, &f, &matrix));
        assert_ok(csl_spmv_plan(gpu, keep(matrix), x, y, &plain, &plan));
        assert_contains(described(plan), first ? "COO copy" : "COO on A's own values");
    }

    /* The second matrix of this batch is, so its one column goes in as two. */
    f.values = six;
    f.batch_count = 2;
    f.values_stride = 3;
    csl_dnmat *C;
    assert_ok(csl_spmat_create(gpu, &f, &matrix));
    assert_ok(csl_dnmat_create(
        gpu, &(csl_dnmat_fields){3, 1, .values = DOUBLES(0, 0, 0, 0, 0, 0), .batch_count = 2}, &C));
    assert_ok(csl_spmm_plan(gpu, keep(matrix), zeros(CSL_F64, 3, 1), keep(C), &plain, &plan));
    assert_contains(described(plan), "C staged row-major, 2 columns at a time");
}

TEST(a_solve_of_size_one_is_done_as_one_of_size_two) {
    csl_spmat *matrix;
    csl_plan *plan;
    assert_ok(csl_csr_from_host(gpu, 1, 1, ARRAY_OF(int, 0, 1), ARRAY_OF(int, 0),
                                ARRAY_OF(double, 2), &matrix));
    assert_ok(csl_spsm_plan(gpu, keep(matrix), zeros(CSL_F64, 1, 150), zeros(CSL_F64, 1, 150), NULL,
                            &plan));
    assert_contains(described(plan), "triangle of CSR copy");
}

RUN_FIXTURES(F(spmv_avoids_csr_only_where_a_tile_could_span_32_rows),
             F(conversions_give_cusparse_no_tile_of_32_rows),
             F(one_call_spmv_lists_the_rows_once_for_each_structure),
             F(threads_share_a_matrix_s_row_list), F(old_releases_solve_without_spsv_and_spsm),
             F(a_row_longer_than_the_matrix_is_wide_is_not_preprocessed),
             F(a_plan_never_runs_alg3_without_preprocessing),
             F(spsm_refuses_a_device_alpha_under_capture),
             F(sddmm_is_not_preprocessed_when_very_tall_and_dense),
             F(cusparse_11_refuses_custom_operators),
             F(spmv_never_gets_arrays_that_are_off_a_16_byte_boundary),
             F(a_solve_of_size_one_is_done_as_one_of_size_two))
