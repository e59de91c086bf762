/* SpMV and SpMM over every format, type, index width, base, transpose, layout and shape. */
#include "gpu/driver.h"
#include "gpu/operands.h"
#include "gpu/types.h"

enum { MOST_BATCH = 3 };

struct product {
    bool vectors;
    struct types types;
    csl_product_options options;
    struct host a[MOST_BATCH]; /* op(A) */
    csl_spmat *A;
    int64_t n;
    struct dense_layout b, c;
    csl_plan *plan; /* NULL for the one-call form */
};

static void choose_options(struct product *p, csl_format format) {
    p->options.op_a = random_op();
    p->options.op_b = p->vectors ? CSL_OP_NONE : random_op();
    if (one_in(3))
        p->options.algorithm = random_algorithm(format, p->vectors);
    else
        p->options.repeatable = one_in(6);
    note(" op%d,%d alg%d%s", p->options.op_a, p->options.op_b, p->options.algorithm,
         p->options.repeatable ? " repeatable" : "");
}

/* Makes new dense operands, multiplies, and checks. With `planning` it makes the plan first. */
static void multiply(struct product *p, bool planning, double scale) {
    csl_type compute = compute_type(p->types.c);
    number alpha = random_number(compute);
    number beta = one_in(3) ? 0 : random_number(compute);
    struct host b[MOST_BATCH];
    struct host c[MOST_BATCH];
    struct host wanted[MOST_BATCH];
    for (int64_t i = 0; i < p->c.batch_count; i++) {
        struct host factor = host_random(p->types.b, p->a[0].cols, p->n, 100);
        b[i] = i < p->b.batch_count ? host_op(factor, p->options.op_b) : b[0];
        c[i] = beta == 0 ? host_poison(p->a[0].rows, p->n)
                         : host_random(p->types.c, p->a[0].rows, p->n, 100);
        wanted[i] =
            host_product(alpha * scale, p->a[i], host_op(b[i], p->options.op_b), beta, c[i]);
    }
    struct dense B = put_dense(b, p->b);
    struct dense C = put_dense(c, p->c);
    if (planning) {
        char text[256];
        MUST(p->vectors ? csl_spmv_plan(gpu, p->A, B.vector, C.vector, &p->options, &p->plan)
                        : csl_spmm_plan(gpu, p->A, B.matrix, C.matrix, &p->options, &p->plan));
        note(" <%s>", csl_describe(keep(p->plan), text, sizeof text));
    }
    csl_scalar a = random_scalar(compute, alpha);
    csl_scalar z = random_scalar(compute, beta);
    if (p->plan)
        MUST_RUN(p->vectors ? csl_spmv_run(p->plan, a, B.vector, z, C.vector)
                            : csl_spmm_run(p->plan, a, B.matrix, z, C.matrix));
    else
        MUST(p->vectors ? csl_spmv(gpu, a, p->A, B.vector, z, C.vector, &p->options)
                        : csl_spmm(gpu, a, p->A, B.matrix, z, C.matrix, &p->options));
    expect_dense(C, wanted);
}

static void check_product(struct product *p) {
    multiply(p, one_in(2), 1);
    if (!p->plan)
        return;
    note(" AGAIN");
    bool changed = one_in(2);
    if (changed)
        scale_values(p->A, 2);
    p->b.offset = random_offset();
    p->c.offset = random_offset();
    multiply(p, false, changed ? 2 : 1);
}

static void check_single(bool vectors, int64_t rows, int64_t cols, int64_t n) {
    struct product p = {vectors, random_types(vectors), .n = n};
    struct sparse_layout layout = random_sparse_layout(p.types.a);

    choose_options(&p, layout.format);
    struct host a = host_random(p.types.a, fitting_size(layout, rows), fitting_size(layout, cols),
                                ONE_OF(int, 0, 3, 10, 10, 30, 30, 100));
    p.A = put_sparse(a, layout);
    p.a[0] = p.a[1] = p.a[2] = host_op(a, p.options.op_a);
    p.b = vectors ? vector_layout(p.types.b) : random_layout(p.types.b);
    p.c = vectors ? vector_layout(p.types.c) : random_layout(p.types.c);
    if (!vectors && one_in(6)) {
        p.c.batch_count = 2 + below(2);
        p.b.batch_count = one_in(5) ? 1 : p.c.batch_count;
        p.b.gap = below(3);
        p.c.gap = below(3);
    }
    check_product(&p);
}

SWEEP(spmv, 3000) {
    int64_t rows = random_size();
    check_single(true, rows, random_size(), 1);
}

SWEEP(spmm, 4000) {
    int64_t rows = random_size();
    int64_t cols = random_size();
    check_single(false, rows, cols, random_size());
}

SWEEP(very_wide_and_very_tall, 200) {
    bool vectors = one_in(2);
    int64_t sizes[] = {1 + below(3), 1 + below(3), vectors ? 1 : 1 + below(3)};
    sizes[below(vectors ? 2 : 3)] = 2000 + below(3000);
    check_single(vectors, sizes[0], sizes[1], sizes[2]);
}

SWEEP(stretched, 60) {
    bool vectors = one_in(3);
    stretch_sizes(3 - vectors);
    int64_t rows = random_size();
    int64_t cols = random_size();
    check_single(vectors, rows, cols, vectors ? 1 : random_size());
}

/* Joins one array of each matrix, `gap` elements apart, and gives the stride. */
static int64_t join(csl_buffer **joined, csl_buffer *const *parts, int64_t count, int64_t gap) {
    int64_t length = csl_buffer_count(parts[0]);
    number *all = scratch(sizeof *all * (size_t)((length + gap) * count));
    for (int64_t i = 0; i < count; i++)
        memcpy(all + i * (length + gap), download(parts[i]), sizeof *all * (size_t)length);
    *joined = upload(csl_buffer_type(parts[0]), all, (length + gap) * count, 0);
    return length + gap;
}

/* Each matrix has the first one's rows, moved down by one more, or just its pattern. */
SWEEP(batches_of_sparse_matrices, 600) {
    csl_type type = random_standard_type();
    struct product p = {false, {type, type, type}, .n = one_in(4) ? 1 : 1 + below(20)};
    struct sparse_layout layout = {(csl_format)below(3), type, ONE_OF(csl_type, CSL_I32, CSL_I64),
                                   (int)below(2), .block = 1};
    p.options.op_a = one_in(3) ? CSL_OP_TRANSPOSE : CSL_OP_NONE;
    int64_t count = 2 + below(2);
    int64_t rows = one_in(4) ? 32 : 1 + below(40);
    struct host first = host_random(type, rows, 1 + below(40), 30);
    bool shared = one_in(3);
    csl_spmat_fields f = {0};
    csl_buffer *parts[3][MOST_BATCH] = {{NULL}};
    for (int64_t k = 0; k < count; k++) {
        struct host a = host_zeros(first.rows, first.cols);
        EACH_ELEMENT(a, i, j) {
            AT(a, shared ? i : (i + k) % a.rows, j) = AT(first, i, j) * (double)(k + 1);
        }
        p.a[k] = host_op(a, p.options.op_a);
        f = sparse_fields(a, layout);
        parts[0][k] = f.offsets ? f.offsets : f.row_indices;
        parts[1][k] = f.indices;
        parts[2][k] = f.values;
    }
    int64_t gap = below(3);
    f.batch_count = count;
    f.values_stride = join(&f.values, parts[2], count, gap);
    if (!shared) {
        f.offsets_stride = join(f.offsets ? &f.offsets : &f.row_indices, parts[0], count, gap);
        f.indices_stride = join(&f.indices, parts[1], count, gap);
    }
    note(" format%d op%d nnz%ld gap%ld%s", f.format, p.options.op_a, f.nnz, gap,
         shared ? " shared" : "");
    MUST(csl_spmat_create(gpu, &f, &p.A));
    keep(p.A);
    p.b = random_layout(type);
    p.c = random_layout(type);
    p.b.batch_count = one_in(2) ? 1 : count;
    p.c.batch_count = count;
    check_product(&p);
}

CAPTURED_SWEEP(spmv, 300)
CAPTURED_SWEEP(spmm, 600)
CAPTURED_SWEEP(batches_of_sparse_matrices, 100)

GPU_TESTS(T(spmv), T(spmm), T(very_wide_and_very_tall), T(stretched), T(batches_of_sparse_matrices),
          T(spmv_captured), T(spmm_captured), T(batches_of_sparse_matrices_captured))
