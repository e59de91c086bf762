/* NaN and infinities reach only the outputs that depend on them, and subnormal numbers survive. The
 * reference skips the zeros of a sparse operand, so what it leaves finite must be finite. */
#include "gpu/driver.h"
#include "gpu/operands.h"
#include "gpu/types.h"

static bool is_finite(number n) {
    return isfinite(creal(n)) && isfinite(cimag(n));
}

/* Replaces one non-zero element, often the first or the last, since padding tends to point there.
 */
static void taint(struct host m) {
    int64_t count = m.rows * m.cols;
    int64_t start = ONE_OF(int64_t, 0, count - 1, m.cols, below(count + 1), below(count + 1));
    for (int64_t i = 0; i < count; i++) {
        number *element = &m.at[(start + i) % count];
        if (*element != 0) {
            *element = ONE_OF(double, NAN, INFINITY, -INFINITY);
            note(" taint%ld=%g", (start + i) % count, creal(*element));
            return;
        }
    }
}

static void expect_spread(csl_type type, struct host got, struct host wanted) {
    EACH_ELEMENT(wanted, i, j) {
        number g = AT(got, i, j);
        number w = AT(wanted, i, j);
        if (is_finite(w) ? !is_close(type, g, w) : is_finite(g))
            fail_case("(%ld, %ld) is %g%+gi, not %g%+gi", i, j, creal(g), cimag(g), creal(w),
                      cimag(w));
    }
}

/* In real numbers one infinite term makes an infinite sum, and never NaN. */
static void expect_infinities(struct host got, struct host a, struct host b) {
    EACH_ELEMENT(got, i, j) {
        double sum = 0;
        for (int64_t k = 0; k < a.cols; k++)
            sum += AT(a, i, k) == 0 ? 0 : creal(AT(a, i, k)) * creal(AT(b, k, j));
        if (isinf(sum) && creal(AT(got, i, j)) != sum)
            fail_case("(%ld, %ld) is %g, not %g", i, j, creal(AT(got, i, j)), sum);
    }
}

/* No block has a stored zero, which would depend on what it meets. */
static struct host random_pattern(struct sparse_layout layout, int64_t rows, int64_t cols) {
    int64_t size = layout.format == CSL_SLICED_ELL ? 1 : layout.block;
    struct host blocks = host_random(layout.type, (rows + size - 1) / size,
                                     (cols + size - 1) / size, ONE_OF(int, 5, 30, 100));
    struct host m = host_zeros(blocks.rows * size, blocks.cols * size);
    EACH_ELEMENT(m, i, j) {
        AT(m, i, j) = AT(blocks, i / size, j / size) == 0 ? 0 : random_number(layout.type);
    }
    return m;
}

static int64_t some_size(void) {
    return 1 + below(one_in(4) ? 300 : 40);
}

static struct dense put(struct host m, csl_type type) {
    return put_dense(&m, m.cols == 1 ? vector_layout(type) : random_layout(type));
}

static void multiply(csl_spmat *A, struct dense B, double beta, struct dense C, bool planned,
                     const csl_product_options *options) {
    csl_plan *plan;
    char text[256];
    if (!planned) {
        MUST(C.vector ? csl_spmv(gpu, csl_real(1), A, B.vector, csl_real(beta), C.vector, options)
                      : csl_spmm(gpu, csl_real(1), A, B.matrix, csl_real(beta), C.matrix, options));
        return;
    }
    MUST(C.vector ? csl_spmv_plan(gpu, A, B.vector, C.vector, options, &plan)
                  : csl_spmm_plan(gpu, A, B.matrix, C.matrix, options, &plan));
    note(" <%s>", csl_describe(keep(plan), text, sizeof text));
    MUST(C.vector ? csl_spmv_run(plan, csl_real(1), NULL, csl_real(beta), NULL)
                  : csl_spmm_run(plan, csl_real(1), NULL, csl_real(beta), NULL));
}

SWEEP(products, 3000) {
    struct types types = product_types[below(8)];
    struct sparse_layout layout = random_sparse_layout(types.a);
    int64_t n = ONE_OF(int, 1, 1, 2, 8, 32, 33);
    csl_product_options options = {random_op()};
    options.algorithm = one_in(2) ? random_algorithm(layout.format, n == 1) : CSL_ALG_AUTO;
    note(" op%d alg%d", options.op_a, options.algorithm);
    int64_t rows = some_size();
    struct host stored = random_pattern(layout, rows, some_size());
    struct host b = host_random(types.b, options.op_a ? stored.rows : stored.cols, n, 100);
    struct host c = host_random(types.c, options.op_a ? stored.cols : stored.rows, n, 100);
    taint(ONE_OF(struct host, stored, b, b, b, c));
    double beta = (double)below(2);
    struct dense C = put(c, types.c);
    csl_spmat *A = put_sparse(stored, layout);
    multiply(A, put(b, types.b), beta, C, one_in(2), &options);
    struct host a = host_op(stored, options.op_a);
    expect_spread(types.c, get_dense(C), host_product(1, a, b, beta, c));
    if (!is_complex(types.c) && !layout.repeats)
        expect_infinities(get_dense(C), a, b);
}

/* Every product and sum is a small multiple of the least number. */
SWEEP(plans_keep_subnormal_values, 400) {
    csl_type type = random_standard_type();
    double least = type == CSL_F32 || type == CSL_C32 ? 0x1p-149 : 0x1p-1074;
    struct sparse_layout layout = random_sparse_layout(type);
    layout.repeats = false;
    /* With no stored transpose, atomic additions would flush them. */
    const csl_product_options options = {random_op(), .repeatable = vouches()};
    int64_t rows = some_size();
    struct host stored = random_pattern(layout, rows, some_size());
    struct host a = host_op(stored, options.op_a);
    struct host b = host_random(type, a.cols, ONE_OF(int, 1, 5, 16), 100);
    struct host wanted = host_product(least, a, b, 0, b);
    EACH_ELEMENT(stored, i, j) {
        AT(stored, i, j) *= least;
    }
    struct dense C = put(host_poison(a.rows, b.cols), type);
    csl_spmat *A = put_sparse(stored, layout);
    multiply(A, put(b, type), 0, C, true, &options);
    struct host got = get_dense(C);
    EACH_ELEMENT(got, i, j) {
        EXPECT(AT(got, i, j) == AT(wanted, i, j));
    }
}

static struct sparse_layout without_repeats(csl_type type, csl_format last) {
    return (struct sparse_layout){(csl_format)below(last + 1), type,
                                  ONE_OF(csl_type, CSL_I32, CSL_I64), (int)below(2), .block = 1};
}

/* Some of cuSPARSE's algorithms spread an infinity in B's first row to other outputs. */
SWEEP(every_spmm_algorithm, 600) {
    struct sparse_layout layout = without_repeats(random_standard_type(), CSL_COO);
    csl_product_options options = {one_in(3) ? CSL_OP_TRANSPOSE : CSL_OP_NONE};
    options.algorithm = one_in(4) ? CSL_ALG_AUTO : random_algorithm(layout.format, false);
    note(" op%d alg%d", options.op_a, options.algorithm);
    int64_t rows = some_size();
    struct host stored = host_random(layout.type, rows, some_size(), ONE_OF(int, 5, 30));
    struct host a = host_op(stored, options.op_a);
    struct host b = host_random(layout.type, a.cols, ONE_OF(int, 2, 8, 32, 33), 100);
    b.at[0] = INFINITY;
    struct dense C = put(host_poison(a.rows, b.cols), layout.type);
    csl_spmat *A = put_sparse(stored, layout);
    multiply(A, put(b, layout.type), 0, C, one_in(2), &options);
    expect_spread(layout.type, get_dense(C), host_product(1, a, b, 0, b));
}

SWEEP(sddmm, 300) {
    csl_type type = random_standard_type();
    struct sparse_layout layout = without_repeats(type, CSL_CSC);
    int64_t rows = some_size();
    struct host c = random_pattern(layout, rows, some_size());
    struct host a = host_random(type, c.rows, ONE_OF(int, 1, 3, 16, 33), 100);
    struct host b = host_random(type, a.cols, c.cols, 100);
    taint(ONE_OF(struct host, a, b, c));
    double beta = (double)below(2);
    csl_spmat *C = put_sparse(c, layout);
    csl_dnmat *A = put(a, type).matrix;
    csl_dnmat *B = put(b, type).matrix;
    csl_plan *plan;
    if (one_in(2)) {
        MUST(csl_sddmm(gpu, csl_real(1), A, B, csl_real(beta), C, NULL));
    } else {
        MUST(csl_sddmm_plan(gpu, A, B, C, NULL, &plan));
        MUST(csl_sddmm_run(keep(plan), csl_real(1), NULL, NULL, csl_real(beta)));
    }
    struct host wanted = host_product(1, a, b, beta, c);
    EACH_ELEMENT(c, i, j) {
        AT(wanted, i, j) = AT(c, i, j) == 0 ? 0 : AT(wanted, i, j);
    }
    expect_spread(type, get_sparse(C, true), wanted);
}

SWEEP(spgemm, 200) {
    csl_type type = random_standard_type();
    struct sparse_layout layout = without_repeats(type, CSL_COO);
    int64_t inner = some_size();
    struct host a = random_pattern(layout, some_size(), inner);
    struct host b = random_pattern(layout, inner, some_size());
    taint(one_in(2) ? a : b);
    csl_spmat *A = put_sparse(a, layout);
    csl_spmat *C;
    MUST(csl_spgemm(gpu, csl_real(1), A, put_sparse(b, layout), NULL, &C));
    struct host wanted = host_zeros(a.rows, b.cols);
    EACH_ELEMENT(a, i, k) {
        for (int64_t j = 0; j < b.cols && AT(a, i, k) != 0; j++)
            AT(wanted, i, j) += AT(b, k, j) == 0 ? 0 : AT(a, i, k) * AT(b, k, j);
    }
    expect_spread(type, get_sparse(keep(C), true), wanted);
}

SWEEP(custom_operators, 12) {
    struct sparse_layout layout = without_repeats(CSL_F32, CSL_CSR);
    int64_t rows = some_size();
    struct host a = random_pattern(layout, rows, some_size());
    struct host b = host_random(CSL_F32, a.cols, ONE_OF(int, 2, 33), 100);
    taint(one_in(4) ? a : b);
    struct dense C = put(host_poison(a.rows, b.cols), CSL_F32);
    csl_spmat *A = put_sparse(a, layout);
    MUST(csl_spmm_op_run(spmm_op_plan_or_skip(A, put(b, CSL_F32).matrix, C.matrix, NULL), NULL));
    expect_spread(CSL_F32, get_dense(C), host_product(1, a, b, 0, b));
}

/* Few entries, so that most of a solution does not depend on any one. */
static struct host dominant(csl_type type, int64_t size) {
    struct host a = host_zeros(size, size);
    EACH_ELEMENT(a, i, j) {
        AT(a, i, j) = i == j ? 4 : one_in(size / 2 + 1) ? random_number(type) / 8 : 0;
    }
    return a;
}

/* The upper triangle is tainted as often as the lower, and must be ignored. */
SWEEP(solves, 300) {
    csl_type type = random_standard_type();
    struct host a = dominant(type, some_size());
    struct host x = host_random(type, a.rows, ONE_OF(int, 1, 3, 33), 100);
    taint(one_in(2) ? a : x);
    for (int64_t i = 0; i < a.rows; i++)
        AT(a, i, i) = 4;
    struct dense X = put(x, type);
    struct dense Y = put(host_poison(x.rows, x.cols), type);
    csl_spmat *A = put_sparse(a, without_repeats(type, CSL_COO));
    MUST(X.vector ? csl_spsv(gpu, csl_real(1), A, X.vector, Y.vector, NULL)
                  : csl_spsm(gpu, csl_real(1), A, X.matrix, Y.matrix, NULL));
    EACH_ELEMENT(x, i, j) {
        for (int64_t k = 0; k < i; k++)
            AT(x, i, j) -= AT(a, i, k) == 0 ? 0 : AT(a, i, k) * AT(x, k, j);
        AT(x, i, j) /= 4;
    }
    expect_spread(type, get_dense(Y), x);
}

/* A pivot that is not finite is an error, and IC(0) never reads above the diagonal. */
SWEEP(factorisations, 60) {
    csl_type type = random_standard_type();
    struct host a = host_zeros(3, 3);
    AT(a, 0, 0) = AT(a, 1, 1) = AT(a, 2, 2) = 4;
    bool cholesky = one_in(2);
    int64_t at = ONE_OF(int, 2, 4);
    a.at[at] = ONE_OF(double, NAN, INFINITY);
    csl_spmat *F;
    csl_status status =
        (cholesky ? csl_ic0 : csl_ilu0)(gpu, put_sparse(a, without_repeats(type, CSL_COO)), &F);
    if (at == 4) {
        MUST_FAIL(status, CSL_ERR_SINGULAR, "row 1");
        return;
    }
    MUST(status);
    struct host root = {3, 3, (number[]){2, 0, 0, 0, 2, 0, 0, 0, 2}};
    expect_spread(type, get_sparse(keep(F), true), cholesky ? root : a);
}

SWEEP(conversions, 400) {
    csl_type type = random_floating_type();
    struct sparse_layout layout = random_sparse_layout(type);
    int64_t rows = some_size();
    struct host a = random_pattern(layout, rows, some_size());
    taint(a);
    csl_spmat *A = put_sparse(a, layout);
    csl_spmat *result;
    MUST(csl_spmat_canonical(gpu, A, &result));
    expect_spread(type, get_sparse(keep(result), true), a);
    MUST(csl_spmat_transpose(gpu, A, CSL_OP_TRANSPOSE, &result));
    expect_spread(type, get_sparse(keep(result), false), host_op(a, CSL_OP_TRANSPOSE));
    csl_dnvec *diagonal;
    struct host wanted = host_zeros(a.rows < a.cols ? a.rows : a.cols, 1);
    for (int64_t i = 0; i < wanted.rows; i++)
        wanted.at[i] = AT(a, i, i);
    MUST(csl_spmat_diagonal(gpu, A, &diagonal));
    expect_spread(type, (struct host){wanted.rows, 1, download(csl_dnvec_values(keep(diagonal)))},
                  wanted);
    MUST(csl_spmat_from_dense(gpu, put(a, type).matrix, (csl_format)below(3), &result));
    expect_spread(type, get_sparse(keep(result), true), a);
    struct dense D = put(host_poison(a.rows, a.cols), type);
    MUST(csl_spmat_to_dense(gpu, A, D.matrix));
    expect_spread(type, get_dense(D), a);
}

/* x has the even elements of y. */
SWEEP(sparse_vectors, 300) {
    csl_type type = random_floating_type();
    struct host y = host_random(type, some_size(), 1, 100);
    struct host x = host_random(type, one_in(8) ? 0 : (y.rows + 1) / 2, 1, 100);
    struct host at = host_zeros(x.rows, 1);
    for (int64_t k = 0; k < x.rows; k++)
        at.at[k] = (double)(2 * k);
    taint(one_in(3) ? x : y);
    csl_spvec *X;
    MUST(csl_spvec_create(gpu, y.rows, x.rows, upload(CSL_I32, at.at, x.rows, 0),
                          upload(type, x.at, x.rows, 0), 0, &X));
    struct dense Y = put(y, type);
    csl_scalar dot = csl_real(0);
    number sum = 0;
    for (int64_t k = 0; k < x.rows; k++)
        sum += x.at[k] * y.at[2 * k];
    MUST(csl_spvec_dot(gpu, CSL_OP_NONE, keep(X), Y.vector, &dot));
    expect_spread(type, (struct host){1, 1, &(number){dot.real + dot.imag * I}},
                  (struct host){1, 1, &sum});
    int64_t which = below(4);
    note(" operation%ld", which);
    MUST(which == 0   ? csl_spvec_axpby(gpu, csl_real(2), X, csl_real(1), Y.vector)
         : which == 1 ? csl_spvec_rot(gpu, csl_real(1), csl_real(2), X, Y.vector)
         : which == 2 ? csl_spvec_gather(gpu, Y.vector, X)
                      : csl_spvec_scatter(gpu, X, Y.vector));
    for (int64_t k = 0; k < x.rows; k++) {
        number u = x.at[k];
        number v = y.at[2 * k];
        x.at[k] = (number[]){u, u + 2 * v, v, u}[which];
        y.at[2 * k] = (number[]){2 * u + v, v - 2 * u, v, u}[which];
    }
    expect_spread(type, get_dense(Y), y);
    expect_spread(type, (struct host){x.rows, 1, download(csl_spvec_values(X))}, x);
}

static void expect_not_finite(csl_scalar result) {
    EXPECT(!isfinite(result.real) || !isfinite(result.imag));
}

SWEEP(dense_algebra, 100) {
    static csl_blas *blas;
    if (!blas)
        MUST(csl_blas_create(gpu, NULL, &blas));
    csl_type type = random_standard_type();
    struct host x = host_random(type, some_size(), 1, 100);
    struct host y = host_random(type, x.rows, 1, 100);
    taint(x);
    struct dense X = put(x, type);
    struct dense Y = put(y, type);
    struct dense Z = put(y, type);
    csl_scalar results[3] = {{0}};
    MUST(csl_blas_dot(blas, CSL_OP_NONE, X.vector, Y.vector, &results[0], NULL) ||
         csl_blas_nrm2(blas, X.vector, &results[1], NULL) ||
         csl_blas_asum(blas, X.vector, &results[2], NULL));
    for (size_t i = 0; i < COUNT(results); i++)
        expect_not_finite(results[i]);
    MUST(csl_blas_multiply(blas, X.vector, Y.vector, Z.vector, NULL) ||
         csl_blas_axpy(blas, csl_real(2), Z.vector, Y.vector, NULL) ||
         csl_blas_scal(blas, csl_real(2), Y.vector, NULL) ||
         csl_blas_swap(blas, Y.vector, Z.vector, NULL) ||
         csl_blas_copy(blas, Z.vector, Y.vector, NULL));
    for (int64_t i = 0; i < x.rows; i++)
        y.at[i] = 2 * (2 * x.at[i] * y.at[i] + y.at[i]);
    expect_spread(type, get_dense(Y), y);

    struct host a = host_random(type, some_size(), x.rows, 100);
    struct host b = host_random(type, x.rows, some_size(), 100);
    taint(one_in(2) ? a : b);
    struct dense C = put(host_poison(a.rows, b.cols), type);
    csl_dnmat *A = put(a, type).matrix;
    MUST(csl_blas_gemm(blas, CSL_OP_NONE, CSL_OP_NONE, csl_real(1), A, put(b, type).matrix,
                       csl_real(0), C.matrix));
    expect_spread(type, get_dense(C), host_product(1, a, b, 0, b));
}

GPU_TESTS(T(products), T(plans_keep_subnormal_values), T(every_spmm_algorithm), T(sddmm), T(spgemm),
          T(custom_operators), T(solves), T(factorisations), T(conversions), T(sparse_vectors),
          T(dense_algebra))
