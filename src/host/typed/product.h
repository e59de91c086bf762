/* C = alpha A B + beta C, for any layout that the general kernel takes. Each loop is compiled
 * several times, with more or less of its arguments as constants, and always adds in one order. */
#include "host/typed/value.h"
#include <string.h>

/* The columns that are taken at once if they do not lie side by side in B. */
enum { FEW = 4 };

/* The entries of a row that are taken at once, if rows are short and if they are long. */
enum { SHORT_STEP = 4, LONG_STEP = 8 };

/* How many entries ahead the rows of B are fetched. */
enum { ROWS_AHEAD = 12 };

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

/* Sums of the even terms and of the odd ones, since each addition waits for the one before. */
#ifdef PACK_BYTES
typedef value two_sums __attribute__((vector_size(2 * sizeof(value))));
#else
typedef value two_sums[2];
#endif

SPECIALISED void add_two_terms(const struct k_product *a, k_int i, two_sums *sums) {
#ifdef PACK_BYTES
    k_int first = index_at(a->a.indices, i);
    k_int second = index_at(a->a.indices, i + 1);
    *sums += (two_sums){entry(a, i), entry(a, i + 1)} *
             (two_sums){factor(a, first, 0), factor(a, second, 0)};
#else
    (*sums)[0] += term(a, i);
    (*sums)[1] += term(a, i + 1);
#endif
}

/* Keeps an index from becoming two pointers, whose setting up would weigh on short rows. */
#define KEEP_INDEX(i) __asm__("" : "+r"(i))

/* One column, from CSR. A row gets only two loops, since the end of each is a wrong guess. */
SPECIALISED void multiply_rows(struct k_product a, struct blend blend, struct span rows,
                               int at_once, bool fetches_b) {
    k_int i = index_at(a.a.offsets, rows.first);
    for (k_int row = rows.first; row < rows.end; row++) {
        k_int end = index_at(a.a.offsets, row + 1);
        two_sums sums = {0, 0};
        fetch_entries(&a.a, i + STREAM_AHEAD);
        for (; IS_TUNED && i + at_once <= end; i += at_once) {
            if (at_once == LONG_STEP)
                fetch_entries(&a.a, i + at_once + STREAM_AHEAD);
            for (k_int k = 0; fetches_b && k < at_once; k++)
                fetch_element(&a.a, i + k, a.b);
            IN_REGISTERS (k, at_once / 2)
                add_two_terms(&a, i + 2 * k, &sums);
            KEEP_INDEX(i);
        }
        value sum = sums[0] + sums[1];
        for (; i < end; i++) {
            if (fetches_b)
                fetch_element(&a.a, i, a.b);
            sum += term(&a, i);
            KEEP_INDEX(i);
        }
        blend_into(along(a.c.at, row, a.c.row_step), blend, sum);
    }
}

SPECIALISED void multiply_vector(struct k_product a, struct blend blend, struct span rows,
                                 bool fetches_b) {
    if (IS_TUNED && a.a.count > 12 * a.a.rows)
        multiply_rows(a, blend, rows, LONG_STEP, fetches_b);
    else
        multiply_rows(a, blend, rows, SHORT_STEP, fetches_b);
}

/* Columns that lie side by side in B, from CSR. */
SPECIALISED void multiply_packs(struct k_product a, struct blend blend, struct span rows,
                                int packs) {
    k_int last = index_at(a.a.offsets, a.a.rows) - 1;
    for (k_int row = rows.first, i = index_at(a.a.offsets, row); row < rows.end; row++) {
        pack sums[PACKS] = {0};
        for (k_int end = index_at(a.a.offsets, row + 1); i < end; i++) {
            k_address b = along(a.b.at, index_at(a.a.indices, i), a.b.row_step);
            k_address later =
                along(a.b.at, index_at(a.a.indices, smaller(i + ROWS_AHEAD, last)), a.b.row_step);
            value v = entry(&a, i);
            IN_REGISTERS (k, packs) {
                if (k * PACK_STEP % CACHE_LINE == 0)
                    __builtin_prefetch(AT(void, along(later, k, PACK_STEP)));
                sums[k] += MUL_PACK(v, GET_PACK(along(b, k, PACK_STEP)));
            }
        }
        blend_strip(along(a.c.at, row, a.c.row_step), a.c.col_step, blend, sums, packs);
    }
}

/* Columns that lie apart, from CSR. */
SPECIALISED void multiply_few(struct k_product a, struct blend blend, struct span rows) {
    for (k_int row = rows.first, i = index_at(a.a.offsets, row); row < rows.end; row++) {
        value sums[FEW] = {0};
        for (k_int end = index_at(a.a.offsets, row + 1); i < end; i++) {
            k_int index = index_at(a.a.indices, i);
            value v = entry(&a, i);
            IN_REGISTERS (col, FEW)
                sums[col] += mul(v, factor(&a, index, col));
        }
        IN_REGISTERS (col, FEW) {
            k_address c = address_in(a.c, (struct place){0, row, col});
            __builtin_prefetch(AT(char, c) + 4 * (k_int)CACHE_LINE, 1);
            blend_into(c, blend, sums[col]);
        }
    }
}

/* Blocks, slices, and rows that are too long for a sum in f32. */
SPECIALISED void multiply_any(struct k_product a, struct blend blend, struct span rows, int width) {
    for (k_int row = rows.first; row < rows.end; row++) {
        struct walk w = walk_row(&a.a, 0, row);
        struct number sums[FEW] = {0};
        for (k_int i = 0; i < w.count; i++) {
            k_int index = column_at(&a.a, 0, w.first + i * w.step);
            if (index < 0)
                break; /* padding */
            for (k_int j = 0; j < w.width; j++) {
                value v = entry(&a, w.value + i * w.value_step + j * w.column_step);
                IN_REGISTERS (col, width)
                    sums[col] =
                        plus(sums[col], widened(mul(v, factor(&a, index * w.width + j, col))));
            }
        }
        IN_REGISTERS (col, width)
            blend_into(address_in(a.c, (struct place){0, row, col}), blend, narrowed(sums[col]));
    }
}

SPECIALISED struct k_product as_csr(const struct k_product *product) {
    struct k_product a = *product;
    a.a = unbased(a.a);
    a.b.at = along(a.b.at, -a.a.base, a.b.row_step);
    return a;
}

/* Whether there is a copy of the loop for it, if its indices are 32-bit. */
static bool is_plain(const struct k_product *a) {
    return IS_TUNED && !a->a.map;
}

/* The same again for the compiler, and the width of the indices. */
SPECIALISED struct k_product plain(struct k_product a, bool wide) {
    a.a.offsets.wide = a.a.indices.wide = wide;
    a.a.map = 0;
    return a;
}

static void one_column(const struct k_product *product, struct blend blend, struct span rows) {
    struct k_product a = as_csr(product);
    if (!is_plain(&a) || a.b.row_step != SIZE) {
        multiply_vector(a, blend, rows, false);
        return;
    }
    a.b.row_step = SIZE;
    if (a.a.indices.wide)
        multiply_vector(plain(a, true), blend, rows, false);
    else if (is_scattered(&a.a, rows))
        multiply_vector(plain(a, false), blend, rows, true);
    else if (blend.reads)
        multiply_vector(plain(a, false), blend, rows, false);
    else
        multiply_vector(plain(a, false), (struct blend){blend.alpha}, rows, false);
}

static void packed_columns(const struct k_product *product, struct blend blend, struct span rows,
                           int packs) {
    struct k_product a = as_csr(product);
    if (packs == PACKS && is_plain(&a) && !a.a.indices.wide)
        multiply_packs(plain(a, false), blend, rows, PACKS);
    else if (packs == PACKS || !IS_TUNED)
        multiply_packs(a, blend, rows, PACKS);
    else if (packs == 4)
        multiply_packs(a, blend, rows, 4);
    else if (packs == 2)
        multiply_packs(a, blend, rows, 2);
    else
        multiply_packs(a, blend, rows, 1);
}

static void few_columns(const struct k_product *product, struct blend blend, struct span rows) {
    struct k_product a = as_csr(product);
    if (!is_plain(&a) || a.a.indices.wide || a.b.row_step != SIZE) {
        multiply_few(a, blend, rows);
        return;
    }
    a.b.row_step = SIZE;
    multiply_few(plain(a, false), blend, rows);
}

/* Takes the first of so many columns, and says how many. */
static int multiply_columns(const struct k_product *a, struct blend blend, struct span rows,
                            k_int cols, bool is_short_csr) {
    int packs = PACKS;
    while (packs && (k_int)packs * IN_PACK > cols)
        packs = IS_TUNED ? packs / 2 : 0;
    if (is_short_csr && packs && cols > 1 && a->b.col_step == SIZE && !a->conjugate_b) {
        packed_columns(a, blend, rows, packs);
        return packs * IN_PACK;
    }
    if (is_short_csr)
        (cols < FEW ? one_column : few_columns)(a, blend, rows);
    else if (cols < FEW)
        multiply_any(*a, blend, rows, 1);
    else
        multiply_any(*a, blend, rows, FEW);
    return cols < FEW ? 1 : FEW;
}

static void scale_rows(struct k_product a, struct blend blend, struct span rows) {
    k_int size = size_of(a.c.type);
    bool by_rows = a.cols > 1 && a.c.col_step == size;
    k_int inner = by_rows ? a.cols : rows.end - rows.first;
    k_int step = by_rows ? size : a.c.row_step;
    blend.alpha = 0;
    for (k_int outer = 0; outer < (by_rows ? rows.end - rows.first : a.cols); outer++) {
        k_address c = address_in(
            a.c, (struct place){0, rows.first + (by_rows ? outer : 0), by_rows ? 0 : outer});
        if (!blend.reads && step == size)
            memset(AT(void, c), 0, (size_t)(inner * size));
        else
            for (k_int i = 0; i < inner; i++)
                blend_into(along(c, i, step), blend, 0);
    }
}

static k_int first_long_row(struct k_indices offsets, struct span rows) {
    enum { AT_ONCE = 64 };
    while (IS_SINGLE && rows.first < rows.end) {
        k_int start = index_at(offsets, rows.first);
        k_int later = smaller(rows.first + AT_ONCE, rows.end);
        if (index_at(offsets, later) - start <= LONGEST_SINGLE_SUM)
            rows.first = later;
        else if (index_at(offsets, rows.first + 1) - start <= LONGEST_SINGLE_SUM)
            rows.first++;
        else
            return rows.first;
    }
    return rows.end;
}

/* Each group of columns takes a block of rows while that is in the cache. */
static void multiply_matrix(const struct k_product *product, k_int matrix, struct span rows) {
    struct k_product a = matrix_of_batch(product, matrix);
    struct blend blend = blend_of(a.alpha, a.beta, a.c.type);
    if (blend.alpha == 0 || !a.a.count) {
        scale_rows(a, blend, rows);
        return;
    }
    k_address b = a.b.at;
    k_address c = a.c.at;
    k_int height = a.b.col_step == SIZE ? 64 : 1024;
    height = a.cols == 1 ? rows.end : height;
    for (struct span block = {0, rows.first}; block.end < rows.end;) {
        block = (struct span){block.end, smaller(block.end + height, rows.end)};
        bool is_short_csr = a.a.layout == K_COMPRESSED;
        if (is_short_csr) {
            block.end = first_long_row(a.a.offsets, block);
            is_short_csr = block.end > block.first;
            block.end += !is_short_csr;
        }
        for (k_int col = 0; col < a.cols;
             col += multiply_columns(&a, blend, block, a.cols - col, is_short_csr)) {
            a.b.at = along(b, col, a.b.col_step);
            a.c.at = along(c, col, a.c.col_step);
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
        multiply_matrix(
            a, m,
            (struct span){larger(all.first - m * rows, 0), smaller(all.end - m * rows, rows)});
}
