/* C = alpha A B + beta C, for any layout that the general kernel takes. */
#include "host/typed/value.h"

/* The columns that are taken at once if B's rows are not contiguous. */
enum { FEW = 4 };

/* What a copy of the loop may assume. Each adds in the same order. */
enum form {
    ANY_LAYOUT,
    ANY_CSR,
    OWN_CSR /* with no map and nothing to conjugate */
};

SPECIALISED value entry(const struct k_product *a, k_int position) {
    if (a->a.map)
        position = AT(const int, a->a.map)[position];
    return conjugate_if(a->conjugate_a, get(along(a->a.values, position, SIZE)));
}

SPECIALISED value factor(const struct k_product *a, k_int row, k_int col) {
    return conjugate_if(a->conjugate_b, get(address_in(a->b, (struct place){0, row, col})));
}

SPECIALISED value term(const struct k_product *a, k_int i) {
    return mul(entry(a, i), factor(a, index_at(a->a.indices, i), 0));
}

/* Four terms at a time, since each addition to one sum waits for the one before. */
SPECIALISED value sum_csr_row(const struct k_product *a, struct walk w) {
    value sum = 0;
    k_int i = w.first;
    for (; i + 4 <= w.first + w.count; i += 4)
        sum += (term(a, i) + term(a, i + 1)) + (term(a, i + 2) + term(a, i + 3));
    if (w.count & 2)
        sum += term(a, i) + term(a, i + 1);
    if (w.count & 1)
        sum += term(a, w.first + w.count - 1);
    return sum;
}

SPECIALISED void sum_row(const struct k_product *a, struct walk w, enum form form, int width,
                         value *sums) {
    for (k_int i = 0; i < w.count; i++) {
        k_int index = index_at(a->a.indices, w.first + i * w.step);
        if (form == ANY_LAYOUT && index < 0)
            break; /* padding */
        for (k_int j = 0; j < w.width; j++) {
            value v = entry(a, w.value + i * w.value_step + j * w.column_step);
            IN_REGISTERS for (int col = 0; col < width; col++) sums[col] +=
                mul(v, factor(a, index * w.width + j, col));
        }
    }
}

/* Some rows of one matrix, and the first `width` columns of B and C. */
SPECIALISED void multiply_rows(struct k_product a, struct blend blend, struct span rows,
                               enum form form, int width) {
    if (form != ANY_LAYOUT)
        a.a.layout = K_COMPRESSED;
    if (form == OWN_CSR) {
        a.a.map = 0;
        a.conjugate_a = a.conjugate_b = 0;
    }
    a.a.offsets.wide = a.a.indices.wide;
    /* B starts early, so that no index has to have the base taken off. */
    a.b.at = along(a.b.at,
                   -a.a.base * (a.a.layout == K_BSR || a.a.layout == K_BLOCKED_ELL ? a.a.shape : 1),
                   a.b.row_step);
    for (k_int row = rows.first; row < rows.end; row++) {
        value sums[STRIP] = {0};
        if (form != ANY_LAYOUT && !a.a.offsets.at)
            __builtin_unreachable();
        if (form != ANY_LAYOUT && width == 1)
            sums[0] = sum_csr_row(&a, walk_row(&a.a, 0, row));
        else
            sum_row(&a, walk_row(&a.a, 0, row), form, width, sums);
        k_address c = along(a.c.at, row, a.c.row_step);
        IN_REGISTERS for (int col = 0; col < width; col++)
            blend_into(along(c, col, a.c.col_step), blend, sums[col]);
    }
}

typedef void rows_loop(const struct k_product *product, struct blend blend, struct span rows);

/* The last argument repeats what is known of the operands, as constants. */
#define LOOP(name, form, width, known)                                                             \
    static void name(const struct k_product *product, struct blend blend, struct span rows) {      \
        struct k_product a = *product;                                                             \
        known;                                                                                     \
        multiply_rows(a, blend, rows, form, width);                                                \
    }

LOOP(vector_32, OWN_CSR, 1, (a.a.indices.wide = 0, a.b.row_step = SIZE))
LOOP(vector_64, OWN_CSR, 1, (a.a.indices.wide = 1, a.b.row_step = SIZE))
LOOP(few_32, OWN_CSR, FEW, a.a.indices.wide = 0)
LOOP(strip_32, OWN_CSR, STRIP, (a.a.indices.wide = 0, a.b.col_step = SIZE))
LOOP(one_of_csr, ANY_CSR, 1, )
LOOP(few_of_csr, ANY_CSR, FEW, )
LOOP(strip_of_csr, ANY_CSR, STRIP, a.b.col_step = SIZE)
LOOP(one_of_any, ANY_LAYOUT, 1, )
LOOP(few_of_any, ANY_LAYOUT, FEW, )

static rows_loop *loop_for(const struct k_product *a, k_int cols, k_int *width) {
    bool is_own = !a->a.map && !(is_complex(TYPE) && (a->conjugate_a || a->conjugate_b));
    bool is_narrow = is_own && !a->a.indices.wide;
    *width = cols >= FEW ? FEW : 1;
    if (a->a.layout != K_COMPRESSED || !a->a.offsets.at)
        return cols >= FEW ? few_of_any : one_of_any;
    if (cols >= STRIP && a->b.col_step == SIZE) {
        *width = STRIP;
        return is_narrow ? strip_32 : strip_of_csr;
    }
    if (cols >= FEW)
        return is_narrow ? few_32 : few_of_csr;
    if (!is_own || a->b.row_step != SIZE)
        return one_of_csr;
    return is_narrow ? vector_32 : vector_64;
}

/* Each group of columns takes a block of rows while that is in the cache. */
static void multiply_matrix(const struct k_product *product, k_int matrix, struct span rows) {
    struct k_product a = matrix_of_batch(product, matrix);
    struct blend blend = blend_of(a.alpha, a.beta, a.c.type);
    if (blend.alpha == 0)
        a.a = (struct k_rows){.layout = K_COMPRESSED};
    k_address b = a.b.at;
    k_address c = a.c.at;
    k_int height = a.cols == 1 ? rows.end : a.b.col_step == SIZE ? 32 : 1024;
    for (k_int first = rows.first; first < rows.end; first += height) {
        for (k_int col = 0, width; col < a.cols; col += width) {
            a.b.at = along(b, col, a.b.col_step);
            a.c.at = along(c, col, a.c.col_step);
            loop_for(&a, a.cols - col,
                     &width)(&a, blend, (struct span){first, smaller(first + height, rows.end)});
        }
    }
}

static void multiply_share(const void *job, struct share share) {
    const struct k_product *a = job;
    k_int rows = a->a.rows;
    if (a->batch == 1 && a->a.layout == K_COMPRESSED && a->a.offsets.at) {
        multiply_matrix(a, 0, csl_host_rows_of(share, a->a.offsets, rows));
        return;
    }
    struct span all = span_of(share, a->batch * rows);
    for (k_int m = all.first / rows; m * rows < all.end; m++)
        multiply_matrix(a, m,
                        (struct span){all.first > m * rows ? all.first - m * rows : 0,
                                      smaller(all.end - m * rows, rows)});
}
