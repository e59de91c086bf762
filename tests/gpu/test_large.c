/* Each operation on operands that fill many thread blocks and reach the kernels with wide loads,
 * while their arrays start at odd offsets. */
#include "gpu/driver.h"
#include "gpu/large.h"
#include "gpu/types.h"

static csl_format random_format(void) {
    return (csl_format)below(CSL_COO + 1);
}

static int64_t random_width(void) {
    return ONE_OF(int, 2, 4, 7, 8, 16, 32, 33, 64, 128);
}

static struct dense put_operand(struct host matrix, csl_type type) {
    struct dense_layout layout = skewed_layout(type);
    if (matrix.cols == 1)
        layout.order = CSL_COLUMN_MAJOR;
    return put_dense(&matrix, layout);
}

static void expect_same(csl_type type, struct csr got, struct csr wanted) {
    EXPECT(got.rows == wanted.rows && got.cols == wanted.cols && got.nnz == wanted.nnz);
    for (int64_t i = 0; i <= got.rows; i++)
        EXPECT(got.offsets[i] == wanted.offsets[i]);
    for (int64_t k = 0; k < got.nnz; k++)
        EXPECT(got.columns[k] == wanted.columns[k]);
    expect_equal(type, (struct host){got.nnz, 1, got.values},
                 (struct host){got.nnz, 1, wanted.values});
}

static struct host times(struct csr a, csl_op op, struct host x) {
    return csr_product(1, a, op, x, 0, x);
}

SWEEP(products, 500) {
    bool vectors = one_in(2);
    struct types types = random_types(vectors);
    csl_format format = random_format();
    csl_product_options options = {random_op()};
    options.op_b = vectors ? CSL_OP_NONE : random_op();
    options.algorithm = one_in(2) ? random_algorithm(format, vectors) : CSL_ALG_AUTO;
    options.repeatable = !options.algorithm && one_in(6);
    note(" op%d,%d alg%d repeatable%d", options.op_a, options.op_b, options.algorithm,
         options.repeatable);
    struct csr a = random_large(types.a, false);
    csl_spmat *A = put_large(a, types.a, format);
    a = csr_op(a, options.op_a);
    number beta = one_in(3) ? 0 : random_number(compute_type(types.c));
    struct host b = host_random(types.b, a.cols, vectors ? 1 : random_width(), 100);
    struct host c =
        beta == 0 ? host_poison(a.rows, b.cols) : host_random(types.c, a.rows, b.cols, 100);
    struct dense B = put_operand(host_op(b, options.op_b), types.b);
    struct dense C = put_operand(c, types.c);
    csl_scalar x = csl_real(-2);
    csl_scalar y = random_scalar(compute_type(types.c), beta);
    if (one_in(2)) {
        MUST(vectors ? csl_spmv(gpu, x, A, B.vector, y, C.vector, &options)
                     : csl_spmm(gpu, x, A, B.matrix, y, C.matrix, &options));
    } else {
        csl_plan *plan;
        char text[256];
        MUST(vectors ? csl_spmv_plan(gpu, A, B.vector, C.vector, &options, &plan)
                     : csl_spmm_plan(gpu, A, B.matrix, C.matrix, &options, &plan));
        note(" <%s>", csl_describe(keep(plan), text, sizeof text));
        MUST_RUN(vectors ? csl_spmv_run(plan, x, NULL, y, NULL)
                         : csl_spmm_run(plan, x, NULL, y, NULL));
    }
    c = csr_product(-2, a, CSL_OP_NONE, b, beta, c);
    expect_dense(C, &c);
}

SWEEP(sddmm, 200) {
    struct types types = product_types[below(has_cusparse(12, 3, 1) ? 6 : 4)];
    csl_product_options options = {random_op()};
    options.op_b = random_op();
    note(" op%d,%d", options.op_a, options.op_b);
    struct csr c = random_large(types.c, false);
    csl_spmat *C = put_large(c, types.c, (csl_format)below(CSL_CSC + 1));
    struct host a = host_random(types.a, c.rows, one_in(8) ? 1 : random_width(), 100);
    struct host b = host_random(types.b, a.cols, c.cols, 100);
    csl_dnmat *A = put_operand(host_op(a, options.op_a), types.a).matrix;
    csl_dnmat *B = put_operand(host_op(b, options.op_b), types.b).matrix;
    if (one_in(2)) {
        MUST(csl_sddmm(gpu, csl_real(1), A, B, csl_real(2), C, &options));
    } else {
        csl_plan *plan;
        note(" planned");
        MUST(csl_sddmm_plan(gpu, A, B, C, &options, &plan));
        keep(plan);
        MUST_RUN(csl_sddmm_run(plan, csl_real(1), NULL, NULL, csl_real(2)));
    }
    const int64_t *rows = csr_rows(c);
    for (int64_t k = 0; k < c.nnz; k++) {
        c.values[k] *= 2;
        for (int64_t n = 0; n < a.cols; n++)
            c.values[k] += AT(a, rows[k], n) * AT(b, n, (int64_t)creal(c.columns[k]));
    }
    expect_same(types.c, get_large(C), c);
}

/* Shrinks what is off the diagonal, so that a solve is well conditioned. */
static void weaken(struct csr a) {
    const int64_t *rows = csr_rows(a);
    for (int64_t k = 0; k < a.nnz; k++)
        a.values[k] /= a.columns[k] == (double)rows[k] ? 1 : 1024;
}

/* The same pattern, with zeros outside the triangle, and on the diagonal unless it is kept. */
static struct csr triangle_of(struct csr a, csl_triangle triangle, bool keeps_diagonal) {
    const int64_t *rows = csr_rows(a);
    number *values = scratch(sizeof *values * (size_t)a.nnz);
    for (int64_t k = 0; k < a.nnz; k++) {
        double above = creal(a.columns[k]) - (double)rows[k];
        if (above == 0 ? keeps_diagonal : (above > 0) == (triangle == CSL_UPPER))
            values[k] = a.values[k];
    }
    a.values = values;
    return a;
}

static struct csr random_band(csl_type type) {
    int64_t size = 500 + below(3000);
    return random_csr(type, BAND, size, size, ONE_OF(int, 1, 3, 9, 33, 111));
}

/* Only a band has its whole diagonal stored. */
SWEEP(solves, 200) {
    csl_type type = random_standard_type();
    bool vectors = one_in(2);
    bool unit = one_in(2);
    csl_solve_options options = {random_op(), .diagonal = unit ? CSL_UNIT : CSL_NON_UNIT};
    options.op_b = vectors ? CSL_OP_NONE : random_op();
    options.triangle = ONE_OF(csl_triangle, CSL_LOWER, CSL_UPPER);
    note(" op%d,%d triangle%d unit%d", options.op_a, options.op_b, options.triangle, unit);
    struct csr a = unit ? random_large(type, true) : random_band(type);
    weaken(a);
    csl_spmat *A = put_large(a, type, random_format());
    struct host wanted = host_random(type, a.rows, vectors ? 1 : random_width(), 100);
    struct host b =
        csr_product(1, triangle_of(a, options.triangle, !unit), options.op_a, wanted, unit, wanted);
    struct dense B = put_operand(host_op(b, options.op_b), type);
    struct dense C = put_operand(host_poison(b.rows, b.cols), type);
    MUST(vectors ? csl_spsv(gpu, csl_real(1), A, B.vector, C.vector, &options)
                 : csl_spsm(gpu, csl_real(1), A, B.matrix, C.matrix, &options));
    expect_dense(C, &wanted);
}

/* A band has no fill, so its incomplete factors are exact. */
SWEEP(factorisations, 40) {
    csl_type type = random_standard_type();
    bool cholesky = one_in(2);
    struct csr a = random_band(type);
    struct csr mirror = csr_op(a, CSL_OP_CONJUGATE_TRANSPOSE);
    const int64_t *rows = csr_rows(a);
    for (int64_t k = 0; k < a.nnz && cholesky; k++)
        a.values[k] = a.columns[k] == (double)rows[k] ? 3 : a.values[k] + mirror.values[k];
    weaken(a);
    note(cholesky ? " ic0" : " ilu0");
    csl_spmat *factor;
    MUST((cholesky ? csl_ic0 : csl_ilu0)(gpu, put_large(a, type, random_format()), &factor));
    struct csr f = get_large(keep(factor));
    struct host x = host_random(type, a.rows, 1, 100);
    struct host half = cholesky ? times(f, CSL_OP_CONJUGATE_TRANSPOSE, x)
                                : times(triangle_of(f, CSL_UPPER, true), CSL_OP_NONE, x);
    struct host whole =
        csr_product(1, triangle_of(f, CSL_LOWER, cholesky), CSL_OP_NONE, half, !cholesky, half);
    expect_equal(type, whole, times(a, CSL_OP_NONE, x));
}

SWEEP(conversions, 200) {
    csl_type type = random_floating_type();
    struct csr a = random_large(type, false);
    csl_spmat *A = put_large(a, type, random_format());
    csl_spmat *result;
    MUST(csl_spmat_convert(gpu, A, random_format(), &result));
    expect_same(type, get_large(keep(result)), a);
    csl_op op = random_op();
    note(" op%d", op);
    MUST(csl_spmat_transpose(gpu, A, op, &result));
    expect_same(type, get_large(keep(result)), csr_op(a, op));
}

SWEEP(to_and_from_dense, 60) {
    csl_type type = random_floating_type();
    int64_t rows = 200 + below(1000);
    int64_t cols = 500 + below(1000);
    struct csr a = random_csr(type, SKEWED, rows, cols, ONE_OF(int, 3, 33, 400));
    struct host wanted = host_zeros(rows, cols);
    const int64_t *listed = csr_rows(a);
    for (int64_t k = 0; k < a.nnz; k++)
        AT(wanted, listed[k], (int64_t)creal(a.columns[k])) = a.values[k];
    struct dense D = put_operand(host_poison(rows, cols), type);
    MUST(csl_spmat_to_dense(gpu, put_large(a, type, random_format()), D.matrix));
    expect_dense(D, &wanted);
    csl_spmat *result;
    MUST(csl_spmat_from_dense(gpu, D.matrix, random_format(), &result));
    expect_same(type, get_large(keep(result)), a);
}

/* Checked by (A B) X = A (B X), which is exact in whole numbers. */
SWEEP(spgemm, 60) {
    csl_type type = random_standard_type();
    struct csr a = random_large(type, false);
    struct csr b = random_csr(type, SKEWED, a.cols, 500 + below(3000), ONE_OF(int, 1, 4, 12));
    csl_product_options options = {0};
    if (has_cusparse(12, 0, 0) && one_in(2))
        options.algorithm = (csl_algorithm)(CSL_ALG1 + below(3));
    note(" alg%d", options.algorithm);
    csl_spmat *A = put_large(a, type, random_format());
    csl_spmat *C;
    MUST(csl_spgemm(gpu, csl_real(1), A, put_large(b, type, random_format()), &options, &C));
    struct host x = host_random(type, b.cols, 2, 100);
    expect_equal(type, times(get_large(keep(C)), CSL_OP_NONE, x),
                 times(a, CSL_OP_NONE, times(b, CSL_OP_NONE, x)));
}

CAPTURED_SWEEP(products, 200)
CAPTURED_SWEEP(sddmm, 30)

GREEN_SWEEP(products, 40)
GREEN_SWEEP(sddmm, 10)
GREEN_SWEEP(solves, 40)
GREEN_SWEEP(factorisations, 10)
GREEN_SWEEP(conversions, 20)
GREEN_SWEEP(spgemm, 10)

GPU_TESTS(T(products_green), T(sddmm_green), T(solves_green), T(factorisations_green),
          T(conversions_green), T(spgemm_green), T(products), T(sddmm), T(solves),
          T(factorisations), T(conversions), T(to_and_from_dense), T(spgemm), T(products_captured),
          T(sddmm_captured))
