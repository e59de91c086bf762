/* Which input is steered around a release's defects, and which is refused. */
#include "api/fixture.h"
#include "api/releases.h"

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

/* The fake fails on any matrix that has as many rows. */
TEST(conversions_give_cusparse_no_tile_of_32_rows) {
    const int sizes[] = {31, 32, 33, 63, 64};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        csl_spmat *matrix = triangle(sizes[i], (int)i % 2);
        expect_rows(matrix, CSL_COO);
        expect_rows(matrix, CSL_CSC);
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

TEST(a_solve_of_size_one_is_done_as_one_of_size_two) {
    csl_spmat *matrix;
    csl_plan *plan;
    assert_ok(csl_csr_from_host(gpu, 1, 1, ARRAY_OF(int, 0, 1), ARRAY_OF(int, 0),
                                ARRAY_OF(double, 2), &matrix));
    assert_ok(csl_spsm_plan(gpu, keep(matrix), zeros(CSL_F64, 1, 150), zeros(CSL_F64, 1, 150), NULL,
                            &plan));
    assert_contains(described(plan), "triangle of CSR copy");
}

RUN_FIXTURES(F(conversions_give_cusparse_no_tile_of_32_rows),
             F(old_releases_solve_without_spsv_and_spsm),
             F(sddmm_is_not_preprocessed_when_very_tall_and_dense),
             F(cusparse_11_refuses_custom_operators),
             F(a_solve_of_size_one_is_done_as_one_of_size_two))
