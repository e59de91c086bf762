/* How a tuned kernel reads its operands and writes its results. */
#ifndef CSL_KERNELS_OPERANDS_H
#define CSL_KERNELS_OPERANDS_H

#include "arithmetic.h"

#define THREAD (__nvvm_read_ptx_sreg_tid_x() & (K_BLOCK - 1))
#define BLOCK ((int)__nvvm_read_ptx_sreg_ctaid_x())

/* Constants. A lane has `width` columns, which it loads `pack` at a time, for `depth` entries at
 * once. */
struct style {
    int width, pack, depth;
};

enum { WIDEST = 8, DEEPEST = 2 };

HELPER k_int matrix_of(const struct k_product *a) {
    return MAY_BE(K_BATCHED) ? (unsigned)(a->first_z + __nvvm_read_ptx_sreg_ctaid_z()) : 0;
}

HELPER int piece_blocks(const struct k_product *a) {
    return MAY_BE(K_DIVIDED) ? a->division.piece_blocks : 0;
}

HELPER k_address advance(k_address address, unsigned count, unsigned size) {
    return address + (k_address)count * size;
}

HELPER unsigned index_size(void) {
    return MAY_BE(K_WIDE) ? 8 : 4;
}

HELPER k_address offset_address(const struct k_product *a, unsigned row) {
    return advance(a->a.offsets.at + matrix_of(a) * a->a.offsets_step * index_size(), row,
                   index_size());
}

HELPER unsigned word_if(int wanted, k_address address) {
    struct bits b = {};
    load_if(wanted, 0, address, 4, &b);
    return b.w[0];
}

/* Of rows with fewer than 2^31 entries in all, or none if they are not wanted. */
HELPER struct range range_if(const struct k_product *a, int wanted, unsigned row, unsigned end) {
    unsigned low = word_if(wanted, offset_address(a, row));
    k_int high = word_if(wanted && MAY_BE(K_WIDE), offset_address(a, row) + 4);
    return {(high << 32 | low) - a->a.base, word_if(wanted, offset_address(a, end)) - low};
}

/* Some of A's entries. The low half of a 64-bit index serves, since sizes are below 2^31. */
struct entries {
    k_address indices, values, map;
    unsigned count;
};

HELPER struct entries entries_of(const struct k_product *a, k_int first, k_int count) {
    const struct k_rows *s = &a->a;
    k_int index = matrix_of(a) * s->indices_step + first;
    k_int value = matrix_of(a) * s->values_step + (MAY_BE(K_MAPPED) ? 0 : first);
    return {s->indices.at + index * index_size(), s->values + value * size_of(K_A),
            s->map + index * 4, (unsigned)count};
}

struct entry {
    struct bits index, value;
};

HELPER int is_there(const struct entry *e) {
    return (int)e->index.w[0] >= 0;
}

HELPER unsigned position_of(const struct k_product *a, struct entries from, unsigned i, int once) {
    struct bits position = {{i}};
    load_if(MAY_BE(K_MAPPED) && i < from.count, once, advance(from.map, i, 4), 4, &position);
    return position.w[0];
}

HELPER void fetch_value(struct entries from, unsigned i, unsigned position, int once,
                        struct entry *e) {
    load_if(i < from.count, once, advance(from.values, position, size_of(K_A)), size_of(K_A),
            &e->value);
}

/* Past the end, an entry looks like ELL's padding. */
HELPER void fetch(const struct k_product *a, struct entries from, unsigned i, struct entry *e) {
    e->index.w[0] = ~0U;
    load_if(i < from.count, 0, advance(from.indices, i, index_size()), 4, &e->index);
    fetch_value(from, i, position_of(a, from, i, 0), 0, e);
}

/* A conj(B) is done as conj(conj(A) B). */
HELPER struct sum value_of(const struct k_product *a, const struct entry *e) {
    return conjugate_if(a->conjugate_a != a->conjugate_b, sum_in(e->value, K_A, 0));
}

/* Where a dense operand's row 0 would be, if the first row is `base`. */
HELPER k_address origin_of(const struct k_product *a, struct k_dense d, int col, int base) {
    return d.at + matrix_of(a) * d.batch_step + (k_address)(unsigned)col * d.col_step -
           base * d.row_step;
}

HELPER k_address row_in(struct k_dense d, k_address origin, unsigned row) {
    return advance(origin, row, (unsigned)d.row_step);
}

/* A lane's columns: its packs start at first, and are `step` apart. */
struct columns {
    int first, step;
};

HELPER struct columns columns_of(const struct k_product *a, struct style s) {
    struct k_lanes l = a->lanes;
    int y = a->first_y + (int)__nvvm_read_ptx_sreg_ctaid_y();
    int group = y << l.group_bits | THREAD >> (8 - l.group_bits);
    int lane = THREAD & ((1 << l.column_bits) - 1);
    return {(group * s.width << l.column_bits) + lane * s.pack, s.pack << l.column_bits};
}

HELPER int has_pack(const struct k_product *a, struct columns c, int pack) {
    return c.first + pack * c.step < (int)a->cols;
}

HELPER int writes_halves(const struct k_product *a) {
    return IS_HALF && a->c.type != K_F32;
}

HELPER void store_packs(const struct k_product *a, struct style s, struct columns c, k_address row,
                        k_int type, const struct sum *sums) {
    int each = (int)(16 / size_of(type));
    UNROLLED for (int v = 0; v < s.width; v += each) {
        struct bits b = {};
        UNROLLED for (int i = 0; i < each; i++) put_sum(&b, type, i, sums[v + i]);
        if (has_pack(a, c, v / s.pack))
            store_once(row + (v / s.pack * c.step + v % s.pack) * size_of(type), 16, b);
    }
}

HELPER k_address element_in(const struct k_product *a, struct style s, struct columns c,
                            k_address row, int v) {
    return row + v / s.pack * (c.step * a->c.col_step) + v % s.pack * a->c.col_step;
}

/* A factor of zero ignores what it would multiply, NaN too. */
HELPER void blend(const struct k_product *a, struct style s, struct columns c, k_address row,
                  struct sum *sums) {
    struct sum alpha = scalar_of(a->alpha);
    struct sum beta = scalar_of(a->beta);
    UNROLLED for (int v = 0; v < s.width; v++) {
        k_address old = element_in(a, s, c, row, v);
        sums[v] = is_zero(alpha) ? alpha : add_product({}, alpha, K_SUM, sums[v]);
        if (!is_zero(beta) && has_pack(a, c, v / s.pack))
            sums[v] = add_product(sums[v], beta, K_SUM,
                                  writes_halves(a) ? load_sum(old, K_B) : load_sum(old, K_SUM));
    }
}

HELPER void write_results(const struct k_product *a, struct style s, struct columns c, int row,
                          struct sum *sums) {
    k_address first = row_in(a->c, origin_of(a, a->c, c.first, 0), row);
    UNROLLED for (int v = 0; v < s.width; v++) sums[v] = conjugate_if(a->conjugate_b, sums[v]);
    if (a->blends)
        blend(a, s, c, first, sums);
    else
        UNROLLED for (int v = 0; v < s.width; v++) sums[v] =
            add_product({}, scalar_of({0, a->alpha.low, a->alpha.high}), K_SUM, sums[v]);
    if (s.pack > 1 && a->lanes.packs_c && writes_halves(a))
        store_packs(a, s, c, first, K_B, sums);
    else if (s.pack > 1 && a->lanes.packs_c)
        store_packs(a, s, c, first, K_SUM, sums);
    else
        UNROLLED for (int v = 0; v < s.width;
                      v++) if (has_pack(a, c, v / s.pack) && writes_halves(a))
            store_sum(element_in(a, s, c, first, v), K_B, sums[v]);
    else if (has_pack(a, c, v / s.pack)) store_sum(element_in(a, s, c, first, v), K_SUM, sums[v]);
}

HELPER void write_result(const struct k_product *a, int row, int col, struct sum sum) {
    write_results(a, {1, 1, 1}, {col, 1}, row, &sum);
}

#endif
