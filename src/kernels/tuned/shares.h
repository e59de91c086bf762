/* Which entries a thread takes: some of a row, or of a piece of a long one. */
#ifndef CSL_KERNELS_SHARES_H
#define CSL_KERNELS_SHARES_H

#include "operands.h"

/* A block's threads would otherwise wait for memory three times in a row: for offsets, entries and
 * B. */
HELPER void prefetch_rows(const struct k_product *a, unsigned first_row, unsigned rows) {
    const struct k_rows *s = &a->a;
    if (!a->lanes.ahead || THREAD >= 32)
        return;
    unsigned end_row = first_row + rows < (unsigned)s->rows ? first_row + rows : (unsigned)s->rows;
    unsigned row = first_row + a->lanes.rows_ahead + THREAD * 16;
    if (THREAD * 16 < rows && row < (unsigned)s->rows)
        prefetch(offset_address(a, row));
    struct range own = range_if(a, 1, first_row, end_row);
    k_int first = own.first + a->lanes.ahead;
    unsigned count = own.count < 4096 ? (unsigned)own.count : 4096;
    ROLLED for (unsigned i = THREAD * 16; i < count && first + i < s->count; i += 32 * 16) {
        struct entries line = entries_of(a, first + i, 0);
        prefetch(line.indices);
        prefetch(MAY_BE(K_MAPPED) ? line.map : line.values);
    }
}

/* A thread's share of a row, or of a piece. */
struct share {
    struct entries entries;
    unsigned first, step;
    int row;
    int is_whole; /* it is no piece of several, and the row exists and is not cut */
};

HELPER struct share share_of_rows(const struct k_product *a) {
    struct k_lanes l = a->lanes;
    int row_bits = 8 - l.group_bits - l.entry_bits - l.column_bits;
    unsigned first_row = (BLOCK - piece_blocks(a)) << row_bits;
    unsigned row = first_row + (THREAD >> (l.entry_bits + l.column_bits) & ((1 << row_bits) - 1));
    unsigned lane = THREAD >> l.column_bits & ((1 << l.entry_bits) - 1);
    unsigned slice = MAY_BE(K_OTHER_LAYOUT) ? (unsigned)a->a.shape : 1;
    unsigned stored_row = slice > 1 ? row / slice : row;
    struct range entries = range_if(a, row < (unsigned)a->a.rows, stored_row, stored_row + 1);
    prefetch_rows(a, first_row, 1 << row_bits);
    int whole = row < (unsigned)a->a.rows &&
                (!MAY_BE(K_DIVIDED) || (int)entries.count <= a->division.longest);
    return {entries_of(a, entries.first, whole ? entries.count : 0),
            row + (lane - stored_row) * slice, slice << l.entry_bits, (int)row, whole};
}

HELPER int pieces_of(const struct k_product *a) {
    return *AT(const int, list_of(a->division, matrix_of(a)));
}

/* The lanes that would take rows take entries too. */
HELPER struct share share_of_piece(const struct k_product *a, int number, k_int *slot) {
    struct k_division d = a->division;
    struct k_piece piece = read_piece(d, list_of(d, matrix_of(a)), number);
    struct range row = range_if(a, 1, piece.row, piece.row + 1);
    struct range part = part_of(d, row, piece.part);
    unsigned lanes = K_BLOCK >> (a->lanes.group_bits + a->lanes.column_bits);
    *slot = slot_of(row.first >> d.piece_bits, piece.part);
    return {entries_of(a, part.first, part.count), THREAD >> a->lanes.column_bits & (lanes - 1),
            lanes, piece.row, part.count == row.count};
}

HELPER k_address carry_at(const struct k_product *a, k_int slot, int col) {
    return a->carries + ((matrix_of(a) * a->division.slots + slot) * a->cols + col) * SUM_SIZE;
}

#endif
