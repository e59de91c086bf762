/* What a conversion keeps: the triangle and diagonal, and the bits of entries that it does not sum.
 */
#include "api/fixture.h"

#include <math.h>

static void expect_triangle(csl_spmat *matrix, csl_triangle triangle, csl_diagonal diagonal) {
    assert_int_equal(csl_spmat_get(keep(matrix)).triangle, triangle);
    assert_int_equal(csl_spmat_get(matrix).diagonal, diagonal);
}

TEST(a_declared_triangle_is_kept_and_a_transpose_flips_it) {
    static const csl_triangle flipped[] = {CSL_TRIANGLE_DEFAULT, CSL_UPPER, CSL_LOWER};
    csl_spmat *made;
    for (csl_triangle triangle = CSL_TRIANGLE_DEFAULT; triangle <= CSL_UPPER; triangle++) {
        csl_diagonal diagonal = (csl_diagonal)triangle;
        assert_ok(csl_spmat_set_triangle(A, triangle, diagonal));
        for (csl_format format = CSL_CSR; format <= CSL_COO; format++) {
            csl_spmat *converted;
            assert_ok(csl_spmat_convert(gpu, A, format, &converted));
            expect_triangle(converted, triangle, diagonal);
            assert_ok(csl_spmat_canonical(gpu, converted, &made));
            expect_triangle(made, triangle, diagonal);
            for (csl_op op = CSL_OP_NONE; op <= CSL_OP_CONJUGATE_TRANSPOSE; op++) {
                assert_ok(csl_spmat_transpose(gpu, converted, op, &made));
                expect_triangle(made, op ? flipped[triangle] : triangle, diagonal);
            }
        }
    }
}

/* A negative zero, a subnormal number, an infinity and a signalling NaN, and then 1 twice over. */
static void expect_bits_kept(csl_type type, const void *six, const void *two) {
    size_t size = csl_type_size(type);
    char got[5 * 16];
    csl_spmat *matrix;
    assert_ok(csl_csr_from_triplets(gpu, 1, 5, ARRAY_OF(int, 0, 0, 0, 0, 0, 0),
                                    ARRAY_OF(int, 0, 1, 2, 3, 4, 4), csl_array_of(type, six, 6),
                                    &matrix));
    assert_ok(csl_buffer_download(gpu, csl_spmat_values(keep(matrix)), csl_array_of(type, got, 5)));
    assert_memory_equal(got, six, 4 * size);
    assert_memory_equal(got + 4 * size, two, size);
}

TEST(summing_repeats_leaves_the_bits_of_other_entries_alone) {
    expect_bits_kept(CSL_F16, (uint16_t[]){0x8000, 1, 0x7c00, 0x7c01, 0x3c00, 0x3c00},
                     &(uint16_t){0x4000});
    expect_bits_kept(CSL_BF16, (uint16_t[]){0x8000, 1, 0x7f80, 0x7f81, 0x3f80, 0x3f80},
                     &(uint16_t){0x4000});
    expect_bits_kept(CSL_F32,
                     (uint32_t[]){1U << 31, 1, 0x7f800000, 0x7f800001, 0x3f800000, 0x3f800000},
                     &(float){2});
    expect_bits_kept(CSL_F64, (double[]){-0.0, 0x1p-1074, INFINITY, __builtin_nans("7"), 1, 1},
                     &(double){2});
    expect_bits_kept(
        CSL_C64,
        (double[]){-0.0, -0.0, 0, 0x1p-1074, INFINITY, 1, 1, __builtin_nans("7"), 1, 3, 1, 4},
        (double[]){2, 7});
}

TEST(long_runs_of_repeats_are_summed) {
    enum { MANY = 5000 };
    static int rows[MANY];
    static int columns[MANY];
    static float values[MANY];
    for (int k = 0; k < MANY; k++) {
        columns[k] = (k >= 7) + (k >= 2048) + (k >= 2560);
        values[k] = (float)(columns[k] + 1);
    }
    csl_spmat *matrix;
    assert_ok(csl_csr_from_triplets(gpu, 1, 4, CSL_ARRAY(rows, MANY), CSL_ARRAY(columns, MANY),
                                    CSL_ARRAY(values, MANY), &matrix));
    assert_ok(csl_buffer_download(gpu, csl_spmat_values(keep(matrix)), CSL_ARRAY(values, 4)));
    assert_memory_equal(values, ((float[]){7, 2 * 2041, 3 * 512, 4 * 2440}), 4 * sizeof(float));
}

/* The last is a finite bf16 whose bits are a NaN in f16. */
TEST(only_zeros_are_left_out_of_a_dense_matrix) {
    const uint16_t elements[] = {0, 0x8000, 1, 0x7fc0, 0x7c01};
    for (csl_type type = CSL_F16; type <= CSL_BF16; type++) {
        uint16_t got[3];
        csl_dnmat *dense;
        csl_spmat *matrix;
        assert_ok(
            csl_dnmat_from_host(gpu, csl_array_of(type, elements, 5), 1, 5, CSL_ROW_MAJOR, &dense));
        assert_ok(csl_spmat_from_dense(gpu, keep(dense), CSL_CSR, &matrix));
        assert_ok(
            csl_buffer_download(gpu, csl_spmat_values(keep(matrix)), csl_array_of(type, got, 3)));
        assert_memory_equal(got, elements + 2, sizeof got);
    }
}

RUN_FIXTURES(F(a_declared_triangle_is_kept_and_a_transpose_flips_it),
             F(summing_repeats_leaves_the_bits_of_other_entries_alone),
             F(long_runs_of_repeats_are_summed), F(only_zeros_are_left_out_of_a_dense_matrix))
