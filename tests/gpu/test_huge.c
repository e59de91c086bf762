/* Products with about 2^31 entries or elements, and a factorisation of very many rows. */
#include "gpu/driver.h"
#include "gpu/operands.h"
#include "gpu/types.h"

enum { COLS = 4096 };
static const int64_t OVER_THE_LIMIT = ((int64_t)1 << 31) + 12345;

/* A buffer that repeats a column, made by doubling on the GPU. */
static csl_buffer *repeated(csl_type type, struct host pattern, int64_t count) {
    csl_buffer *whole;
    MUST(csl_buffer_create(gpu, type, count, &whole));
    keep(whole);
    csl_buffer *from = upload(type, pattern.at, pattern.rows, 0);
    for (int64_t done = 0; done < count;) {
        int64_t step = done ? done : pattern.rows;
        step = step < count - done ? step : count - done;
        csl_buffer *to;
        MUST(csl_buffer_view(done ? whole : from, 0, step, &from));
        MUST(csl_buffer_view(whole, done, step, &to));
        MUST(csl_buffer_copy(gpu, keep(to), keep(from)));
        done += step;
    }
    return whole;
}

static struct host ramp(int64_t count, int64_t first, int64_t step) {
    struct host column = host_zeros(count, 1);
    for (int64_t i = 0; i < count; i++)
        column.at[i] = (double)(first + i * step);
    return column;
}

/* Full rows of ones, but for a shorter last one. */
static csl_spmat *ones(csl_type index_type, int64_t nnz) {
    int64_t rows = (nnz + COLS - 1) / COLS;
    struct host offsets = ramp(rows + 1, 0, COLS);
    offsets.at[rows] = (double)nnz;
    const csl_spmat_fields f = {CSL_CSR,
                                rows,
                                COLS,
                                nnz,
                                .offsets = upload(index_type, offsets.at, rows + 1, 0),
                                .indices = repeated(index_type, ramp(COLS, 0, 1), nnz),
                                .values = repeated(CSL_F32, ramp(1, 1, 0), nnz)};
    csl_spmat *A;
    MUST(csl_spmat_create(gpu, &f, &A));
    return keep(A);
}

/* Column j of B is all j + 1, so every sum is exact. */
static void multiply(csl_spmat *A, csl_op op, int64_t n, csl_order order) {
    csl_spmat_fields f = csl_spmat_get(A);
    int64_t last_row = f.nnz - (f.rows - 1) * COLS;
    struct host b = host_zeros(op ? f.rows : COLS, n);
    struct host c = host_random(CSL_F32, op ? COLS : f.rows, n, 100);
    EACH_ELEMENT(b, i, j) {
        AT(b, i, j) = (double)(j + 1);
    }
    const struct dense_layout layout = {CSL_F32, order, .batch_count = 1};
    const csl_product_options options = {op};
    struct dense B = put_dense(&b, layout);
    struct dense C = put_dense(&c, layout);
    csl_plan *plan;
    MUST(C.vector ? csl_spmv_plan(gpu, A, B.vector, C.vector, &options, &plan)
                  : csl_spmm_plan(gpu, A, B.matrix, C.matrix, &options, &plan));
    keep(plan);
    MUST(C.vector ? csl_spmv_run(plan, csl_real(1), NULL, csl_real(2), NULL)
                  : csl_spmm_run(plan, csl_real(1), NULL, csl_real(2), NULL));
    EACH_ELEMENT(c, i, j) {
        int64_t entries = i + 1 < f.rows ? COLS : last_row;
        entries = op ? f.rows - (i >= last_row) : entries;
        AT(c, i, j) = 2 * AT(c, i, j) + (double)(entries * (j + 1));
    }
    expect_dense(C, &c);
}

SWEEP(more_than_2_to_the_31_entries, 1) {
    require_device_memory(30);
    csl_spmat *A = ones(CSL_I64, OVER_THE_LIMIT);
    for (csl_op op = CSL_OP_NONE; op <= CSL_OP_TRANSPOSE; op++) {
        multiply(A, op, 1, CSL_COLUMN_MAJOR);
        multiply(A, op, 2, CSL_COLUMN_MAJOR);
        multiply(A, op, 2, CSL_ROW_MAJOR);
    }
}

SWEEP(just_under_2_to_the_31_entries, 1) {
    require_device_memory(20);
    multiply(ones(CSL_I32, INT32_MAX - 5), CSL_OP_NONE, 1, CSL_COLUMN_MAJOR);
}

/* Some releases of cuBLAS refuse it in one piece. The elements run through 0 to 6 again and again,
 * so a column of 585 * 7 + 1 has 585 such rounds, and its first element once more. */
SWEEP(transposed_gemv_on_over_2_to_the_31_complex_elements, 1) {
    constexpr int64_t rows = 585 * 7 + 1;
    constexpr int64_t cols = (1 << 19) + 3;
    require_device_memory(36);
    const csl_dnmat_fields f = {rows, cols, CSL_COLUMN_MAJOR,
                                .values = repeated(CSL_C64, ramp(7, 0, 1), rows * cols)};
    struct host x = ramp(rows, 1, 0);
    struct host y = ramp(cols, 0, 1);
    struct dense X = put_dense(&x, vector_layout(CSL_C64));
    struct dense Y = put_dense(&y, vector_layout(CSL_C64));
    csl_dnmat *A;
    MUST(csl_dnmat_create(gpu, &f, &A));
    MUST(csl_blas_gemv(shared_blas(), CSL_OP_TRANSPOSE, csl_real(1), keep(A), X.vector, csl_real(2),
                       Y.vector));
    for (int64_t j = 0; j < cols; j++)
        y.at[j] = 585.0 * 21 + (double)(j % 7 + 2 * j);
    expect_dense(Y, &y);
}

/* cuSPARSE alone says only "invalid value". */
SWEEP(ilu0_of_250_million_rows_works_or_names_the_limit, 1) {
    constexpr int64_t rows = 250'000'000;
    require_device_memory(30);
    csl_spmat *A;
    csl_spmat *LU;
    MUST(csl_spmat_identity(gpu, CSL_F32, rows, &A));
    csl_status status = csl_ilu0(gpu, keep(A), &LU);
    if (status) {
        MUST_FAIL(status, CSL_ERR_UNSUPPORTED, "rows");
        EXPECT(!LU && strpbrk(csl_last_error(), "123456789"));
        return;
    }
    csl_buffer *last;
    EXPECT(csl_spmat_get(keep(LU)).nnz == rows);
    MUST(csl_buffer_view(csl_spmat_values(LU), rows - 1, 1, &last));
    EXPECT(download(keep(last))[0] == 1);
}

GPU_TESTS(T(more_than_2_to_the_31_entries), T(just_under_2_to_the_31_entries),
          T(transposed_gemv_on_over_2_to_the_31_complex_elements),
          T(ilu0_of_250_million_rows_works_or_names_the_limit))
