/* Products on rows whose lengths lie around each limit of our kernels, and on large batches. */
#include "gpu/driver.h"
#include "gpu/large.h"
#include "gpu/types.h"

enum { MOST_ENTRIES = 150000 };

static int64_t length_near_a_limit(void) {
    return ONE_OF(int, 1, 4, 16, 64, 128, 192, 256, 320, 512, 768, 1024, 1280, 2048, 4096, 20000) -
           1 + below(3);
}

/* Stretches of rows that are alike, uneven or empty. Columns follow the diagonal, or are scattered.
 */
static struct csr random_rows(csl_type type, int64_t rows, int64_t cols, int64_t most) {
    size_t room = sizeof(number) * (size_t)most;
    struct csr m = {rows,          cols,         0, scratch(sizeof(number) * (size_t)(rows + 1)),
                    scratch(room), scratch(room)};
    bool banded = one_in(2);
    int64_t usual = ONE_OF(int64_t, 1, 3, 8, 27, 1 + most / rows / 2);
    int64_t odds = ONE_OF(int64_t, rows * 100, rows / 3 + 1, 50);
    bool uneven = one_in(2);
    for (int64_t i = 0, empty = 0; i < rows; m.offsets[++i] = (double)m.nnz) {
        empty = one_in(4 * odds) ? below(2000) : empty - 1;
        int64_t count = one_in(odds) ? length_near_a_limit() : uneven ? below(2 * usual) : usual;
        count = empty > 0 || m.nnz + count > most ? 0 : count < cols ? count : cols;
        for (int64_t k = 0; k < count; k++, m.nnz++) {
            m.columns[m.nnz] =
                (double)(banded ? (i + k) % cols : k * (cols / count) + below(cols / count));
            m.values[m.nnz] = random_number(type);
        }
    }
    return m;
}

SWEEP(single_matrices, 600) {
    int64_t n = one_in(2) ? 1 : ONE_OF(int, 2, 3, 4, 8, 9, 16, 24, 33, 64, 72);
    struct types types = random_types(n == 1);
    csl_product_options options = {random_op(), n > 1 ? random_op() : CSL_OP_NONE,
                                   .memory_limit = one_in(8)};
    int64_t rows = ONE_OF(int64_t, 1 + below(40), 1 + below(3000), 1 + below(300000 / n));
    struct csr a =
        random_rows(types.a, rows, 1 + below(one_in(2) ? 3000 : 300000 / n), MOST_ENTRIES);
    note(" op%d,%d limit%zu", options.op_a, options.op_b, options.memory_limit);
    csl_spmat *A = put_large(a, types.a, ONE_OF(csl_format, CSL_CSR, CSL_CSR, CSL_COO));
    struct host b = host_random(types.b, options.op_a ? a.rows : a.cols, n, 100);
    struct host c = host_random(types.c, options.op_a ? a.cols : a.rows, n, 100);
    struct host given = host_op(b, options.op_b);
    struct dense B = put_dense(&given, n > 1 ? random_layout(types.b) : vector_layout(types.b));
    struct dense C = put_dense(&c, n > 1 ? random_layout(types.c) : vector_layout(types.c));
    number alpha = random_number(compute_type(types.c));
    number beta = (double)below(3);
    csl_scalar x = random_scalar(compute_type(types.c), alpha);
    csl_scalar y = random_scalar(compute_type(types.c), beta);
    csl_plan *plan;
    char text[256];
    if (one_in(3)) {
        MUST(n > 1 ? csl_spmm(gpu, x, A, B.matrix, y, C.matrix, &options)
                   : csl_spmv(gpu, x, A, B.vector, y, C.vector, &options));
    } else {
        MUST(n > 1 ? csl_spmm_plan(gpu, A, B.matrix, C.matrix, &options, &plan)
                   : csl_spmv_plan(gpu, A, B.vector, C.vector, &options, &plan));
        note(" <%s>", csl_describe(keep(plan), text, sizeof text));
        MUST_RUN(n > 1 ? csl_spmm_run(plan, x, NULL, y, NULL)
                       : csl_spmv_run(plan, x, NULL, y, NULL));
    }
    c = csr_product(alpha, a, options.op_a, b, beta, c);
    expect_dense(C, &c);
}

/* Bands that are large enough for 16-bit indices, with one column just within their reach, or
 * beyond. */
SWEEP(long_bands, 24) {
    csl_type type = random_floating_type();
    int64_t rows = 100000 + below(300);
    struct csr a = random_csr(type, BAND, rows, rows, ONE_OF(int, 6, 9));
    int64_t far = ONE_OF(int, 10, 32766, 32767, 32768, 70000);
    a.columns[(int64_t)creal(a.offsets[1]) - 1] = (double)far;
    if (one_in(2))
        a.offsets[50001] = a.offsets[50002] = a.offsets[50000];
    for (int64_t i = 60001, merged = ONE_OF(int, 0, 30, 500); i < 60000 + merged; i++)
        a.offsets[i] = a.offsets[60000];
    const csl_product_options options = {random_op()};
    struct host x = host_random(type, rows, 1, 100);
    struct dense Y = put_dense(&x, vector_layout(type));
    csl_spmat *A = put_large(a, type, CSL_CSR);
    csl_plan *plan;
    char text[256];
    MUST(csl_spmv_plan(gpu, A, put_dense(&x, vector_layout(type)).vector, Y.vector, &options,
                       &plan));
    note(" far%ld <%s>", far, csl_describe(keep(plan), text, sizeof text));
    EXPECT(far > 10 ? far < 32768 || options.op_a || !strstr(text, "16-bit")
                    : vouches() || on_host() || strstr(text, "16-bit"));
    MUST(csl_spmv_run(plan, csl_real(1), NULL, csl_real(0), NULL));
    struct host wanted = csr_product(1, a, options.op_a, x, 0, x);
    expect_dense(Y, &wanted);
}

/* Matrix k of a batch is the first with its rows moved up by k, unless they share one structure. */
static struct csr rotated(struct csr m, int64_t by) {
    size_t room = sizeof(number) * (size_t)m.nnz;
    struct csr r = {m.rows,        m.cols,       0, scratch(sizeof(number) * (size_t)(m.rows + 1)),
                    scratch(room), scratch(room)};
    for (int64_t i = 0; i < m.rows; r.offsets[++i] = (double)r.nnz) {
        int64_t from = (i + by) % m.rows;
        for (int64_t k = (int64_t)creal(m.offsets[from]); (double)k < creal(m.offsets[from + 1]);
             k++, r.nnz++) {
            r.columns[r.nnz] = m.columns[k];
            r.values[r.nnz] = m.values[k];
        }
    }
    return r;
}

enum { KINDS = 3 };

static csl_spmat *put_batch(const struct csr *kinds, csl_type type, int64_t count, bool shared) {
    struct csr m = kinds[0];
    csl_format format =
        ONE_OF(csl_format, CSL_CSR, CSL_COO, has_cusparse(12, 1, 0) ? CSL_BSR : CSL_CSR);
    int64_t length = format == CSL_COO ? m.nnz : m.rows + 1;
    struct host majors = host_zeros(count, length);
    struct host columns = host_zeros(count, m.nnz);
    struct host values = host_zeros(count, m.nnz);
    const int64_t *rows[] = {csr_rows(kinds[0]), csr_rows(kinds[1]), csr_rows(kinds[2])};
    EACH_ELEMENT(majors, i, k) {
        AT(majors, i, k) =
            format == CSL_COO ? (double)rows[i % KINDS][k] : kinds[i % KINDS].offsets[k];
    }
    EACH_ELEMENT(values, i, k) {
        AT(columns, i, k) = kinds[i % KINDS].columns[k];
        AT(values, i, k) = kinds[i % KINDS].values[k];
    }
    csl_spmat_fields f = {format,
                          m.rows,
                          m.cols,
                          m.nnz,
                          .block_size = 1,
                          .batch_count = count,
                          .offsets_stride = shared || format == CSL_COO ? 0 : length,
                          .indices_stride = shared ? 0 : m.nnz,
                          .values_stride = m.nnz};
    *(format == CSL_COO ? &f.row_indices : &f.offsets) =
        upload(CSL_I32, majors.at, count * length, 0);
    f.indices = upload(CSL_I32, columns.at, count * m.nnz, 0);
    f.values = upload(type, values.at, count * m.nnz, 0);
    note(" {format%d %s %ldx%ld nnz%ld x%ld shared%d}", format, csl_type_name(type), m.rows, m.cols,
         m.nnz, count, shared);
    csl_spmat *A;
    MUST(csl_spmat_create(gpu, &f, &A));
    return keep(A);
}

SWEEP(batches, 200) {
    struct types types = random_types(false);
    bool many = one_in(4);
    int64_t count = many ? 65530 + below(3000) : 2 + below(4);
    int64_t rows = 1 + below(many ? 4 : 2000);
    struct csr first = random_rows(types.a, rows, 1 + below(many ? 4 : 6000), many ? 8 : 30000);
    bool single = one_in(4);
    bool shared = single || one_in(3);
    const struct csr kinds[KINDS] = {first, rotated(first, !shared),
                                     rotated(first, shared ? 0 : 2)};
    csl_product_options options = {random_op(), .repeatable = one_in(4)};
    note(" op%d repeatable%d", options.op_a, options.repeatable);
    csl_spmat *A = put_batch(kinds, types.a, single ? 1 : count, shared);
    int64_t n = ONE_OF(int, 1, 1, 2, many ? 3 : 16);
    struct host *b = scratch(3 * sizeof *b * (size_t)count);
    struct host *c = b + count;
    struct host *wanted = c + count;
    for (int64_t i = 0; i < count; i++) {
        b[i] = i < KINDS ? host_random(types.b, options.op_a ? rows : first.cols, n, 100)
                         : b[i - KINDS];
        c[i] = i < KINDS ? host_random(types.c, options.op_a ? first.cols : rows, n, 100)
                         : c[i - KINDS];
        wanted[i] =
            i < KINDS ? csr_product(2, kinds[i], options.op_a, b[i], -1, c[i]) : wanted[i - KINDS];
    }
    struct dense_layout layouts[] = {random_layout(types.b), random_layout(types.c)};
    layouts[0].batch_count = layouts[1].batch_count = count;
    struct dense B = put_dense(b, layouts[0]);
    struct dense C = put_dense(c, layouts[1]);
    csl_plan *plan;
    if (one_in(2)) {
        MUST(csl_spmm(gpu, csl_real(2), A, B.matrix, csl_real(-1), C.matrix, &options));
    } else {
        MUST(csl_spmm_plan(gpu, A, B.matrix, C.matrix, &options, &plan));
        keep(plan);
        MUST_RUN(csl_spmm_run(plan, csl_real(2), NULL, csl_real(-1), NULL));
    }
    expect_dense(C, wanted);
}

CAPTURED_SWEEP(single_matrices, 100)
CAPTURED_SWEEP(batches, 30)

GPU_TESTS(T(single_matrices), T(long_bands), T(batches), T(single_matrices_captured),
          T(batches_captured))
