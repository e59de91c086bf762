/* Valid input that some cuSPARSE releases get wrong, where the sweeps do not reach it. */
#include "gpu/driver.h"
#include "gpu/large.h"
#include "gpu/types.h"

static const struct sparse_layout plain_csr = {CSL_CSR, CSL_F64, CSL_I32, .block = 1};

SWEEP(over_a_million_dense_columns, 4) {
    struct host a = host_random(CSL_F64, 4, 4, 100);
    struct host b = host_random(CSL_F64, 4, one_in(2) ? 1100000 : 33 * 32768 + 1, 100);
    struct host c = host_poison(4, b.cols);
    struct dense_layout layout = {CSL_F64, one_in(3) ? CSL_ROW_MAJOR : CSL_COLUMN_MAJOR,
                                  .batch_count = 1};
    struct dense C = put_dense(&c, layout);
    MUST(csl_spmm(gpu, csl_real(1), put_sparse(a, plain_csr), put_dense(&b, layout).matrix,
                  csl_real(0), C.matrix, NULL));
    c = host_product(1, a, b, 0, c);
    expect_dense(C, &c);
}

/* They share the context's workspace. */
SWEEP(matrices_take_turns, 3) {
    struct csr a[2];
    csl_spmat *A[2];
    for (int i = 0; i < 2; i++) {
        a[i] = random_csr(CSL_F64, i ? SKEWED : BAND, 5000, 5000, 3 + 6 * i);
        A[i] = put_csr(a[i], CSL_F64, CSL_I32);
    }
    struct host v = host_random(CSL_F64, 5000, 1, 100);
    struct dense x = put_dense(&v, vector_layout(CSL_F64));
    for (int i = 0; i < 6; i++) {
        struct dense y =
            put_dense(&v, (struct dense_layout){CSL_F64, CSL_COLUMN_MAJOR, 0, i / 2, 1});
        MUST(csl_spmv(gpu, csl_real(1), A[i % 2], x.vector, csl_real(2), y.vector, NULL));
        struct host wanted = csr_product(1, a[i % 2], CSL_OP_NONE, v, 2, v);
        expect_dense(y, &wanted);
    }
}

/* Partial sums of one long row come from many thread blocks, and must not be rounded on the way. */
SWEEP(half_precision_results_are_summed_in_f32, 24) {
    csl_type type = ONE_OF(csl_type, CSL_F16, CSL_BF16);
    struct csr a = random_csr(type, SKEWED, 1500, 60000, 4);
    struct host b = host_random(type, a.cols, ONE_OF(int, 1, 3), 100);
    struct host c = host_random(type, a.rows, b.cols, 100);
    struct dense C = put_dense(&c, random_layout(type));
    MUST(csl_spmm(gpu, csl_real(1), put_csr(a, type, CSL_I32),
                  put_dense(&b, random_layout(type)).matrix, csl_real(2), C.matrix, NULL));
    c = csr_product(1, a, CSL_OP_NONE, b, 2, c);
    expect_dense(C, &c);
}

SWEEP(transposed_products_of_many_shapes, 60) {
    int64_t rows = 1 + below(20000);
    int64_t cols = 40 + below(20000);
    enum pattern pattern = (enum pattern)below(3);
    struct csr a = random_csr(CSL_F64, pattern, rows, cols, 1 + below(9));
    struct host x = host_random(CSL_F64, rows, 1, 100);
    struct host y = host_random(CSL_F64, cols, 1, 100);
    struct dense Y = put_dense(&y, vector_layout(CSL_F64));
    MUST(csl_spmv(gpu, csl_real(1), put_csr(a, CSL_F64, CSL_I32),
                  put_dense(&x, vector_layout(CSL_F64)).vector, csl_real(2), Y.vector,
                  &(csl_product_options){CSL_OP_TRANSPOSE}));
    y = csr_product(1, a, CSL_OP_TRANSPOSE, x, 2, y);
    expect_dense(Y, &y);
}

SWEEP(one_based_transposes_at_powers_of_two, 9) {
    static int power;
    struct host a = host_random(CSL_F32, 1 << power % 9, 1 << power % 9, 30);
    power++;
    csl_spmat *result;
    MUST(csl_spmat_convert(
        gpu, put_sparse(a, (struct sparse_layout){CSL_CSC, CSL_F32, CSL_I32, 1, .block = 1}),
        CSL_CSR, &result));
    expect_equal(CSL_F32, get_sparse(keep(result), true), a);
}

SWEEP(a_row_longer_than_the_matrix_is_wide, 200) {
    struct types types = random_types(false);
    struct csr m = random_overlong(types.a);
    csl_format format = (csl_format)below(3);
    csl_product_options options = {.repeatable = one_in(3)};
    if (!options.repeatable && one_in(2))
        options.algorithm = random_algorithm(format, false);
    note(" alg%d repeatable%d", options.algorithm, options.repeatable);
    struct host b = host_random(types.b, m.cols, ONE_OF(int, 1, 2, 24), 100);
    struct host c = host_poison(m.rows, b.cols);
    csl_spmat *A = put_large(m, types.a, format);
    csl_dnmat *B = put_dense(&b, random_layout(types.b)).matrix;
    struct dense C = put_dense(&c, random_layout(types.c));
    c = csr_product(1, m, CSL_OP_NONE, b, 0, c);
    MUST(csl_spmm(gpu, csl_real(1), A, B, csl_real(0), C.matrix, &options));
    expect_dense(C, &c);
    csl_plan *plan;
    note(" planned");
    MUST(csl_spmm_plan(gpu, A, B, C.matrix, &options, &plan));
    MUST(csl_spmm_run(keep(plan), csl_real(-1), NULL, csl_real(0), NULL));
    c = csr_product(-1, m, CSL_OP_NONE, b, 0, c);
    expect_dense(C, &c);
}

/* Row i has ones in columns i to i + 499, wrapped, so row i of A A has 1, 2, ..., 500,
 * ..., 2, 1. */
SWEEP(spgemm_of_2_5e9_products, 1) {
    enum { N = 10000, WIDTH = 500 };
    require_device_memory(8);
    int *offsets = scratch(sizeof(int) * (N + 1));
    int *columns = scratch(sizeof(int) * N * WIDTH);
    double *values = scratch(sizeof(double) * N * 2 * WIDTH);
    for (int k = 0; k < N * WIDTH; k++) {
        offsets[k / WIDTH + 1] = k + 1;
        columns[k] = (k / WIDTH + k % WIDTH) % N;
        values[k] = 1;
    }
    csl_spmat *A;
    csl_spmat *C;
    MUST(csl_csr_from_host(gpu, N, N, CSL_ARRAY(offsets, N + 1), CSL_ARRAY(columns, N * WIDTH),
                           CSL_ARRAY(values, N * WIDTH), &A));
    MUST(csl_spgemm(gpu, csl_real(1), keep(A), A, NULL, &C));
    csl_spmat_fields f = csl_spmat_get(keep(C));
    EXPECT(f.nnz == 9990000);
    columns = scratch(sizeof(int) * (size_t)f.nnz);
    MUST(csl_buffer_download(gpu, f.indices, CSL_ARRAY(columns, f.nnz)));
    MUST(csl_buffer_download(gpu, f.values, CSL_ARRAY(values, f.nnz)));
    for (int k = 0; k < f.nnz; k++) {
        int distance = (columns[k] - k / (2 * WIDTH - 1) + N) % N;
        EXPECT(values[k] == (distance < WIDTH ? distance + 1 : 2 * WIDTH - 1 - distance));
    }
}

GPU_TESTS(T(over_a_million_dense_columns), T(matrices_take_turns),
          T(half_precision_results_are_summed_in_f32), T(transposed_products_of_many_shapes),
          T(a_row_longer_than_the_matrix_is_wide), T(one_based_transposes_at_powers_of_two),
          T(spgemm_of_2_5e9_products))
