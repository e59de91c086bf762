/* Products in which a few lanes of a warp take a row of A, and each lane a few columns of B. */
#ifndef CSL_KERNELS_LANES_H
#define CSL_KERNELS_LANES_H

#include "shares.h"

/* Adds entries i, i + step and so on. The next ones are fetched while B's rows are on their way. */
HELPER void accumulate(const struct k_product *a, struct style s, struct columns c,
                       struct entries from, unsigned i, unsigned step, struct sum *sums) {
    k_address origin = origin_of(a, a->b, c.first, a->a.base);
    k_int pack_step = c.step * (s.pack > 1 ? size_of(K_B) : a->b.col_step);
    struct entry next[DEEPEST] = {};
    struct bits factors[DEEPEST][WIDEST] = {};
    UNROLLED for (int d = 0; d < s.depth; d++) fetch(a, from, i + d * step, &next[d]);
    ROLLED while (is_there(&next[0])) {
        struct sum values[DEEPEST];
        int there[DEEPEST];
        UNROLLED for (int d = 0; d < s.depth; d++) {
            values[d] = value_of(a, &next[d]);
            there[d] = !d || is_there(&next[d]);
            k_address row = row_in(a->b, origin, next[d].index.w[0]);
            UNROLLED for (int p = 0; p < s.width / s.pack; p++) {
                load_if(there[d] && has_pack(a, c, p), 0, row, s.pack * size_of(K_B),
                        &factors[d][p]);
                /* Opaque, or the compiler would keep each multiple of the step in registers. */
                asm("add.s64 %0, %0, %1;" : "+l"(row) : "l"(pack_step));
            }
        }
        i += s.depth * step;
        UNROLLED for (int d = 0; d < s.depth; d++) fetch(a, from, i + d * step, &next[d]);
        UNROLLED for (int d = 0; d < s.depth; d++) UNROLLED for (int v = 0; v < s.width;
                                                                 v++) if (there[d]) sums[v] =
            add_product(sums[v], values[d], K_A, sum_in(factors[d][v / s.pack], K_B, v % s.pack));
    }
}

/* Adds up the lanes of a warp whose numbers differ only in bits low to high - 1. */
HELPER void add_lanes(int width, int low, int high, struct sum *sums) {
    ROLLED for (int bit = low; bit < high && bit < 5; bit++)
        UNROLLED for (int v = 0; v < width; v++) sums[v] =
            add(sums[v], exchange(sums[v], 1 << bit));
}

HELPER void multiply_rows(const struct k_product *a, struct style s) {
    struct k_lanes l = a->lanes;
    struct columns c = columns_of(a, s);
    struct share mine = share_of_rows(a);
    struct sum sums[WIDEST] = {};
    accumulate(a, s, c, mine.entries, mine.first, mine.step, sums);
    add_lanes(s.width, l.column_bits, l.column_bits + l.entry_bits, sums);
    if (mine.is_whole && !(THREAD >> l.column_bits & ((1 << l.entry_bits) - 1)))
        write_results(a, s, c, mine.row, sums);
}

/* Each warp leaves its sums in shared memory, and a thread for each column adds them up. */
HELPER void multiply_pieces(const struct k_product *a, struct style s) {
    struct k_lanes l = a->lanes;
    int width = s.width << l.column_bits;
    ROLLED for (int number = BLOCK; number < pieces_of(a); number += piece_blocks(a)) {
        k_int slot;
        struct columns c = columns_of(a, s);
        struct share mine = share_of_piece(a, number, &slot);
        struct sum sums[WIDEST] = {};
        accumulate(a, s, c, mine.entries, mine.first, mine.step, sums);
        add_lanes(s.width, l.column_bits, 5, sums);
        if (THREAD % 32 >> l.column_bits == 0)
            UNROLLED for (int v = 0; v < s.width; v++)
                share(THREAD / 32 * width + THREAD % 32 * s.pack + v / s.pack * c.step + v % s.pack,
                      sums[v]);
        __syncthreads();
        int within = THREAD & ((K_BLOCK >> l.group_bits) - 1);
        int col = (c.first & -width) + within;
        if (within < width && col < a->cols) {
            struct sum sum = {};
            ROLLED for (int warp = 0; warp < 8 >> l.group_bits; warp++) sum =
                add(sum, shared_at(((THREAD - within) / 32 + warp) * width + within));
            if (mine.is_whole)
                write_result(a, mine.row, col, sum);
            else
                store_sum(carry_at(a, slot, col), K_SUM, sum);
        }
        __syncthreads();
    }
}

HELPER void multiply_by_lanes(const struct k_product *a, struct style s) {
    if (MAY_BE(K_DIVIDED) && BLOCK < a->division.piece_blocks)
        multiply_pieces(a, s);
    else
        multiply_rows(a, s);
}

/* The second piece of each row stands for the row. Lanes share its pieces, as they would entries.
 */
HELPER void finish_rows(const struct k_product *a) {
    struct k_division d = a->division;
    int bits = a->lanes.column_bits;
    int col = columns_of(a, {1, 1, 1}).first;
    ROLLED for (int number = BLOCK * 8 + THREAD / 32; number < pieces_of(a);
                number += 8 * __nvvm_read_ptx_sreg_nctaid_x()) {
        struct k_piece piece = read_piece(d, list_of(d, matrix_of(a)), number);
        if (piece.part != 1)
            continue;
        struct range row = range_if(a, 1, piece.row, piece.row + 1);
        int parts = col < a->cols ? parts_of(d, piece.row, row) : 0;
        struct sum sum = {};
        _Pragma("unroll 2") for (int part = THREAD % 32 >> bits; part < parts;
                                 part += 32 >> bits) sum =
            add(sum, load_sum(carry_at(a, slot_of(window_of(d, piece.row, row.first), part), col),
                              K_SUM));
        add_lanes(1, bits, 5, &sum);
        if (parts && THREAD % 32 >> bits == 0)
            write_result(a, piece.row, col, sum);
    }
}

#endif
