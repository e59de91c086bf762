/* Each operation on a diagonal matrix with more rows than 65,535 blocks of 1,024 threads hold. */
#include "gpu/driver.h"
#include "gpu/types.h"

enum { ROWS = 65536 * 1024 + 3 };

/* Squares of powers of two, so that every quotient and root is exact. */
static float diagonal(int64_t i) {
    return (float)(1 << i % 3 * 2);
}

static float element(int64_t i, int64_t j) {
    return (float)((i + j) % 5 + 1);
}

static csl_buffer *put(csl_array array) {
    csl_buffer *buffer;
    MUST(csl_buffer_from_host(gpu, array, &buffer));
    return keep(buffer);
}

static void *get(csl_buffer *buffer) {
    csl_type type = csl_buffer_type(buffer);
    int64_t count = csl_buffer_count(buffer);
    void *data = scratch(csl_type_size(type) * (size_t)count);
    MUST(csl_buffer_download(gpu, buffer, csl_array_of(type, data, count)));
    return data;
}

static csl_spmat *put_diagonal(csl_format format) {
    require_device_memory(16);
    int *numbers = scratch(sizeof *numbers * (ROWS + 1));
    float *values = scratch(sizeof *values * ROWS);
    for (int i = 0; i < ROWS; i++) {
        numbers[i + 1] = i + 1;
        values[i] = diagonal(i);
    }
    csl_spmat_fields f = {format,
                          ROWS,
                          ROWS,
                          ROWS,
                          .indices = put(CSL_ARRAY(numbers, ROWS + 1)),
                          .values = put(CSL_ARRAY(values, ROWS))};
    *(format == CSL_COO ? &f.row_indices : &f.offsets) = f.indices;
    note(" format%d", format);
    csl_spmat *matrix;
    MUST(csl_spmat_create(gpu, &f, &matrix));
    return keep(matrix);
}

static int64_t position(const csl_dnmat_fields *f, int64_t i, int64_t j) {
    return f->order == CSL_ROW_MAJOR ? i * f->cols + j : j * ROWS + i;
}

static csl_dnmat *put_elements(int64_t cols) {
    csl_dnmat_fields f = {ROWS, cols, (csl_order)below(2)};
    float *values = scratch(sizeof *values * ROWS * (size_t)cols);
    EACH_ELEMENT(f, i, j) {
        values[position(&f, i, j)] = element(i, j);
    }
    f.values = put(CSL_ARRAY(values, ROWS * cols));
    note(" n%ld order%d", cols, f.order);
    csl_dnmat *matrix;
    MUST(csl_dnmat_create(gpu, &f, &matrix));
    return keep(matrix);
}

static csl_dnmat *zeros_like(const csl_dnmat *like) {
    csl_dnmat_fields f = csl_dnmat_get(like);
    csl_dnmat *matrix;
    MUST(csl_dnmat_zeros(gpu, CSL_F32, ROWS, f.cols, f.order, &matrix));
    return keep(matrix);
}

static float raised(int64_t i, int power) {
    float factor = power ? diagonal(i) : 1;
    return power < 0 ? 1 / factor : factor;
}

/* The elements, times the diagonal to the power of -1, 0 or 1. */
static void expect_elements(csl_dnmat *matrix, int power) {
    csl_dnmat_fields f = csl_dnmat_get(matrix);
    const float *values = get(f.values);
    EACH_ELEMENT(f, i, j) {
        if (values[position(&f, i, j)] != element(i, j) * raised(i, power))
            fail_case("(%ld, %ld) is %g", i, j, (double)values[position(&f, i, j)]);
    }
}

/* Gives the values of a matrix that must be diagonal. */
static const float *get_diagonal(csl_spmat *matrix) {
    csl_spmat_fields f = csl_spmat_get(matrix);
    EXPECT(f.nnz == ROWS);
    const int *majors = get(f.offsets ? f.offsets : f.row_indices);
    const int *indices = get(f.indices);
    for (int i = 0; i < ROWS; i++)
        EXPECT(majors[i] == i && indices[i] == i);
    return get(f.values);
}

#define EXPECT_DIAGONAL(matrix, wanted)                                                            \
    do {                                                                                           \
        const float *got = get_diagonal(matrix);                                                   \
        for (int64_t i = 0; i < ROWS; i++)                                                         \
            EXPECT(got[i] == (wanted));                                                            \
    } while (0)

SWEEP(products, 4) {
    csl_format format = (csl_format)below(3);
    csl_spmat *A = put_diagonal(format);
    csl_dnmat *B = put_elements(ONE_OF(int, 1, 2, 2));
    for (int round = 0; round < 3; round++) {
        csl_product_options options = {(csl_op)below(2)};
        options.algorithm = round ? random_algorithm(format, false) : CSL_ALG_AUTO;
        note(" op%d alg%d", options.op_a, options.algorithm);
        csl_dnmat *C = zeros_like(B);
        csl_plan *plan;
        MUST(csl_spmm_plan(gpu, A, B, C, &options, &plan));
        MUST(csl_spmm_run(keep(plan), csl_real(1), NULL, csl_real(2), NULL));
        expect_elements(C, 1);
    }
}

SWEEP(custom_operators, 1) {
    csl_spmat *A = put_diagonal(CSL_CSR);
    csl_dnmat *B = put_elements(2);
    csl_dnmat *C = zeros_like(B);
    MUST(csl_spmm_op_run(spmm_op_plan_or_skip(A, B, C, NULL), NULL));
    expect_elements(C, 1);
}

SWEEP(solves, 1) {
    csl_spmat *A = put_diagonal(CSL_CSR);
    csl_dnmat *B = put_elements(2);
    csl_dnmat *C = zeros_like(B);
    MUST(csl_spsm(gpu, csl_real(1), A, B, C, NULL));
    expect_elements(C, -1);
    B = put_elements(1);
    C = zeros_like(B);
    csl_dnvec *x;
    csl_dnvec *y;
    MUST(csl_dnvec_create(gpu, ROWS, csl_dnmat_values(B), &x));
    MUST(csl_dnvec_create(gpu, ROWS, csl_dnmat_values(C), &y));
    MUST(csl_spsv(gpu, csl_real(1), A, keep(x), keep(y), NULL));
    expect_elements(C, -1);
}

SWEEP(sddmm, 1) {
    if (!has_cusparse(12, 0, 0))
        skip_case(); /* its time grows with rows * cols, to hours here */
    const csl_product_options options = {.op_b = CSL_OP_TRANSPOSE};
    csl_spmat *C = put_diagonal(CSL_CSR);
    csl_dnmat *B = put_elements(2);
    csl_plan *plan;
    MUST(csl_sddmm(gpu, csl_real(1), B, B, csl_real(1), C, &options));
    MUST(csl_sddmm_plan(gpu, B, B, C, &options, &plan));
    MUST(csl_sddmm_run(keep(plan), csl_real(1), NULL, NULL, csl_real(1)));
    EXPECT_DIAGONAL(C, diagonal(i) +
                           2 * (element(i, 0) * element(i, 0) + element(i, 1) * element(i, 1)));
}

SWEEP(conversions, 1) {
    csl_spmat *A = put_diagonal(CSL_CSR);
    const csl_format formats[] = {CSL_CSC, CSL_COO, CSL_CSC};
    for (size_t step = 0; step < COUNT(formats); step++) {
        csl_spmat *result;
        MUST(csl_spmat_convert(gpu, A, formats[step], &result));
        A = keep(result);
    }
    EXPECT_DIAGONAL(A, diagonal(i));
}

SWEEP(spgemm_and_factors, 1) {
    csl_spmat *A = put_diagonal(CSL_CSR);
    csl_spmat *square;
    csl_spmat *factor;
    csl_spmat *root;
    MUST(csl_spgemm(gpu, csl_real(1), A, A, NULL, &square));
    MUST(csl_ilu0(gpu, keep(square), &factor));
    MUST(csl_ic0(gpu, keep(factor), &root));
    EXPECT_DIAGONAL(keep(root), diagonal(i));
}

SWEEP(to_and_from_dense, 2) {
    static int turn;
    require_device_memory(16);
    csl_dnmat *B = put_elements(2);
    csl_dnmat *C = zeros_like(B);
    csl_spmat *A;
    MUST(csl_spmat_from_dense(gpu, B, turn++ % 2 ? CSL_CSC : CSL_CSR, &A));
    MUST(csl_spmat_to_dense(gpu, keep(A), C));
    expect_elements(C, 0);
}

GPU_TESTS(T(products), T(custom_operators), T(solves), T(sddmm), T(conversions),
          T(spgemm_and_factors), T(to_and_from_dense))
