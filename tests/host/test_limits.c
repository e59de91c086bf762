/* Numbers and shapes at which a plain loop would go wrong. */
#include "api/fixture.h"
#include <math.h>
#include <stdlib.h>

static csl_blas *new_blas(void) {
    csl_blas *blas;
    assert_ok(csl_blas_create(gpu, NULL, &blas));
    return keep(blas);
}

static csl_dnvec *filled(csl_type type, int64_t size, double value) {
    csl_dnvec *v;
    assert_ok(csl_dnvec_zeros(gpu, type, size, &v));
    void *values = csl_buffer_raw(csl_dnvec_values(v));
    for (int64_t i = 0; i < size; i++)
        if (type == CSL_F32)
            ((float *)values)[i] = (float)value;
        else
            ((double *)values)[i] = value;
    return keep(v);
}

static void expect_near(double got, double wanted) {
    if (!(fabs(got / wanted - 1) < 2e-6))
        FAIL("got %g, not %g", got, wanted);
}

TEST(a_norm_neither_overflows_nor_underflows) {
    const double sizes[][4] = {{1e30, 1e-30, 1e-22, 0x1p-140}, {1e200, 1e-200, 1e-160, 0x1p-1060}};
    csl_scalar norm;
    for (size_t i = 0; i < 8; i++) {
        double size = sizes[i / 4][i % 4];
        assert_ok(
            csl_blas_nrm2(new_blas(), filled(i < 4 ? CSL_F32 : CSL_F64, 100, size), &norm, NULL));
        expect_near(norm.real, 10 * size);
    }
}

TEST(a_long_sum_in_f32_stays_precise) {
    enum { N = 1 << 24 };
    csl_dnvec *v = filled(CSL_F32, N, 1.3);
    csl_scalar sum;
    assert_ok(csl_blas_dot(new_blas(), CSL_OP_NONE, v, v, &sum, NULL));
    expect_near(sum.real, 1.69 * N);
    assert_ok(csl_blas_asum(new_blas(), v, &sum, NULL));
    expect_near(sum.real, 1.3 * N);
}

static csl_dnmat *matrix_on(csl_dnvec *values, int64_t rows, int64_t cols) {
    csl_dnmat *matrix;
    assert_ok(csl_dnmat_create(
        gpu, &(csl_dnmat_fields){rows, cols, .values = csl_dnvec_values(values)}, &matrix));
    return keep(matrix);
}

/* The long row lies between two short ones. */
TEST(a_long_row_in_f32_stays_precise) {
    enum { N = 1 << 20, WIDTH = 9 };
    csl_buffer *cols;
    csl_spmat *M;
    csl_dnvec *tenths = filled(CSL_F32, (int64_t)WIDTH * N, 0.1);
    csl_dnvec *out = filled(CSL_F32, (int64_t)3 * WIDTH, 0);
    const float *got = csl_buffer_raw(csl_dnvec_values(out));
    assert_ok(csl_buffer_create(gpu, CSL_I32, N + 3, &cols));
    const csl_spmat_fields f = {CSL_CSR,
                                3,
                                1,
                                N + 3,
                                .offsets = INTS(0, 1, N + 1, N + 3),
                                .indices = keep(cols),
                                .values = csl_dnvec_values(tenths)};
    assert_ok(csl_spmat_create(gpu, &f, &M));
    keep(M);
    for (int width = 1; width <= WIDTH; width += WIDTH - 1) {
        assert_ok(csl_spmm(gpu, ONE, M, matrix_on(tenths, 1, width), ZERO, matrix_on(out, 3, width),
                           NULL));
        for (int i = 0; i < 3 * width; i++)
            expect_near(got[i], 0.01 * (double[]){1, N, 2}[i / width]);
    }
    assert_ok(csl_csr_from_host(gpu, 1, 1, ARRAY_OF(int, 0, 1), ARRAY_OF(int, 0),
                                ARRAY_OF(float, 0), &M));
    assert_ok(
        csl_sddmm(gpu, ONE, matrix_on(tenths, 1, N), matrix_on(tenths, N, 1), ZERO, keep(M), NULL));
    expect_near(*(const float *)csl_buffer_raw(csl_spmat_values(M)), 0.01 * N);
}

TEST(the_first_largest_is_found_across_the_parts_of_a_job) {
    csl_dnvec *v = filled(CSL_F64, 200000, 1);
    double *values = csl_buffer_raw(csl_dnvec_values(v));
    csl_scalar place;
    values[70001] = -2;
    values[190000] = 2;
    assert_ok(csl_blas_iamax(new_blas(), v, &place, NULL));
    assert_true(place.real == 70001);
}

TEST(a_pivot_may_have_no_reciprocal) {
    const double tiny = 0x1p-1070;
    csl_spmat *D;
    csl_dnvec *out = output();
    double got[3];
    assert_ok(csl_csr_from_host(gpu, 3, 3, ARRAY_OF(int, 0, 1, 2, 3), ARRAY_OF(int, 0, 1, 2),
                                ARRAY_OF(double, tiny, 1.5e308, 49), &D));
    keep(D);
    for (csl_op op = CSL_OP_NONE; op <= CSL_OP_TRANSPOSE; op++) {
        assert_ok(csl_spsv(gpu, ONE, D, vector_of(DOUBLES(3 * tiny, 1.5e308, 98), 0, 3), out,
                           &(csl_solve_options){op}) ||
                  csl_dnvec_to_host(gpu, out, CSL_ARRAY(got, 3)));
        assert_true(got[0] == 3 && got[1] == 1 && fabs(got[2] - 2) < 1e-15);
    }
}

/* A table as wide as the matrix would take 32 GB. The columns differ by powers of two. */
TEST(spgemm_takes_a_very_wide_matrix) {
    enum { WIDE = INT32_MAX - 2000, STEP = 1 << 29 };
    csl_spmat *B;
    csl_spmat *C;
    int cols[12];
    double values[12];
    assert_ok(csl_csr_from_host(gpu, 3, WIDE, ARRAY_OF(int, 0, 3, 5, 7),
                                ARRAY_OF(int, 0, 2 * STEP, WIDE - 1, STEP, 2 * STEP, 0, 3 * STEP),
                                ARRAY_OF(double, 1, 2, 3, 4, 5, 6, 7), &B));
    assert_ok(csl_spgemm(gpu, ONE, A, keep(B), NULL, &C));
    assert_ok(csl_buffer_download(gpu, csl_spmat_get(keep(C)).indices, CSL_ARRAY(cols, 12)) ||
              csl_buffer_download(gpu, csl_spmat_values(C), CSL_ARRAY(values, 12)));
    const int wanted[] = {0,        2 * STEP, WIDE - 1, 0,        STEP,     2 * STEP,
                          WIDE - 1, 0,        STEP,     2 * STEP, 3 * STEP, WIDE - 1};
    assert_memory_equal(cols, wanted, sizeof cols);
    assert_memory_equal(values, ((double[]){2, 4, 6, 1, 16, 22, 3, 49, 4, 7, 56, 3}),
                        sizeof values);
}

/* Each row of B has the same random columns, so many meet in the table. */
TEST(spgemm_tells_columns_with_one_hash_apart) {
    enum { LENGTH = 500, WIDE = 1 << 30 };
    static int cols[3 * LENGTH];
    static double values[3 * LENGTH];
    uint64_t seed = 0;
    csl_spmat *B;
    csl_spmat *C;
    for (int i = 0; i < 3 * LENGTH; i++) {
        cols[i] = i < LENGTH ? i * (WIDE / LENGTH) + (int)(next_random(&seed) % 1000000)
                             : cols[i - LENGTH];
        values[i] = i % LENGTH;
    }
    assert_ok(csl_csr_from_host(gpu, 3, WIDE, ARRAY_OF(int, 0, LENGTH, 2 * LENGTH, 3 * LENGTH),
                                CSL_ARRAY(cols, 3 * LENGTH), CSL_ARRAY(values, 3 * LENGTH), &B));
    assert_ok(csl_spgemm(gpu, ONE, A, keep(B), NULL, &C));
    csl_spmat_fields f = csl_spmat_get(keep(C));
    assert_int_equal(f.nnz, 3 * LENGTH);
    assert_memory_equal(csl_buffer_raw(f.indices), cols, sizeof cols);
    for (int i = 0; i < 3 * LENGTH; i++)
        assert_true(((const double *)csl_buffer_raw(f.values))[i] ==
                    ((double[]){2, 5, 10})[i / LENGTH] * values[i]);
}

/* A permutation, and then its transpose. The arrays end where the fetching must. */
TEST(a_vector_beyond_the_caches_is_fetched_ahead) {
    enum { N = 1 << 23, JUMP = 3000017 };
    csl_buffer *offsets;
    csl_buffer *cols;
    csl_spmat *P;
    csl_dnvec *in = filled(CSL_F32, N, 0);
    csl_dnvec *out = filled(CSL_F32, N, 0);
    float *given = csl_buffer_raw(csl_dnvec_values(in));
    const float *got = csl_buffer_raw(csl_dnvec_values(out));
    assert_ok(csl_buffer_create(gpu, CSL_I32, N + 1, &offsets) ||
              csl_buffer_create(gpu, CSL_I32, N, &cols));
    int *starts = csl_buffer_raw(keep(offsets));
    int *places = csl_buffer_raw(keep(cols));
    starts[0] = 1;
    for (int i = 0; i < N; i++) {
        starts[i + 1] = i + 2;
        places[i] = (int)((int64_t)i * JUMP % N) + 1;
        given[i] = (float)i;
    }
    const csl_spmat_fields f = {CSL_CSR,
                                N,
                                N,
                                N,
                                1,
                                offsets,
                                .indices = cols,
                                .values = csl_dnvec_values(filled(CSL_F32, N, 2))};
    assert_ok(csl_spmat_create(gpu, &f, &P));
    assert_ok(csl_spmv(gpu, ONE, keep(P), in, ZERO, out, NULL) ||
              csl_spmv(gpu, ONE, P, out, ONE, in, &(csl_product_options){CSL_OP_TRANSPOSE}));
    for (int i = 0; i < N; i++)
        if (got[i] != (float)(2 * (places[i] - 1)) || given[i] != (float)(5 * i))
            FAIL("element %d is %g and %g", i, got[i], given[i]);
}

/* Row `hub` and its column are full, with 4 n on the diagonal. The rest of that is 4. */
static csl_spmat *arrow(int n, int hub) {
    int *rows = calloc(6 * (size_t)n, sizeof *rows);
    int *cols = rows + 3 * (size_t)n;
    double *values = calloc(3 * (size_t)n, sizeof *values);
    int count = 0;
    for (int i = 0; i < n; i++) {
        for (int k = 0; k < (i == hub ? 1 : 3); k++, count++) {
            rows[count] = k == 1 ? hub : i;
            cols[count] = k == 2 ? hub : i;
            values[count] = k ? 1 : 4.0 * (i == hub ? n : 1);
        }
    }
    csl_spmat *M;
    csl_status status = csl_csr_from_triplets(gpu, n, n, CSL_ARRAY(rows, count),
                                              CSL_ARRAY(cols, count), CSL_ARRAY(values, count), &M);
    free(rows);
    free(values);
    assert_ok(status);
    return keep(M);
}

static double last_value(csl_spmat *M) {
    const double *values = csl_buffer_const_raw(csl_spmat_values(keep(M)));
    return values[csl_spmat_get(M).nnz - 1];
}

TEST(factorisations_skip_along_a_full_row) {
    enum { N = 100000 };
    const double last_pivots[] = {4 - 0.25 / N, 4.0 * N - (N - 1) / 4.0};
    for (int i = 0; i < 2; i++) {
        csl_spmat *M = arrow(N, i * (N - 1));
        csl_spmat *L;
        csl_spmat *LU;
        assert_ok(csl_ic0(gpu, M, &L) || csl_ilu0(gpu, M, &LU));
        assert_true(fabs(last_value(LU) / last_pivots[i] - 1) < 1e-12);
        assert_true(fabs(last_value(L) / sqrt(last_pivots[i]) - 1) < 1e-12);
    }
}

RUN_FIXTURES(F(spgemm_tells_columns_with_one_hash_apart),
             F(a_vector_beyond_the_caches_is_fetched_ahead), F(a_long_row_in_f32_stays_precise),
             F(a_norm_neither_overflows_nor_underflows), F(a_long_sum_in_f32_stays_precise),
             F(the_first_largest_is_found_across_the_parts_of_a_job),
             F(a_pivot_may_have_no_reciprocal), F(spgemm_takes_a_very_wide_matrix),
             F(factorisations_skip_along_a_full_row))
