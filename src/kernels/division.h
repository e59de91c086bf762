/* Finding one's way in a struct k_division. */
#ifndef CSL_KERNELS_DIVISION_H
#define CSL_KERNELS_DIVISION_H

#include "portable.h"
#include "product.h"

/* Zero-based positions in A's indices. */
struct range {
    k_int first, count;
};

HELPER struct range range_of(struct k_indices offsets, k_int row, k_int base) {
    k_int first = index_at(offsets, row);
    struct range range = {first - base, index_at(offsets, row + 1) - first};
    return range;
}

HELPER k_address list_of(struct k_division d, k_int matrix) {
    return d.list + (k_address)(matrix * d.list_step);
}

HELPER k_address tile_at(k_address list, k_int i) {
    return list + K_LIST_HEAD + (k_address)i * sizeof(struct k_tile);
}

HELPER k_address piece_at(struct k_division d, k_address list, k_int i) {
    return tile_at(list, d.tiles) + (k_address)i * sizeof(struct k_piece);
}

HELPER struct k_piece read_piece(struct k_division d, k_address list, k_int i) {
    struct k_piece piece = {AT(const int, piece_at(d, list, i))[0],
                            AT(const int, piece_at(d, list, i))[1]};
    return piece;
}

HELPER int is_tiled(struct k_division d) {
    return IS_VARIANT(K_TILED, d.tiles != 0);
}

HELPER k_int window_of(struct k_division d, k_int row, k_int position) {
    return is_tiled(d) ? (unsigned)(position + row) / (unsigned)d.tile_weight
                       : position >> d.piece_bits;
}

/* Of a row that is cut. */
HELPER int parts_of(struct k_division d, k_int row, struct range entries) {
    if (is_tiled(d))
        return (int)(window_of(d, row, entries.first + entries.count - 1) -
                     window_of(d, row, entries.first)) +
               1;
    return (int)((entries.count - 1) >> d.piece_bits) + 1;
}

HELPER struct range part_of(struct k_division d, struct range row, k_int part) {
    k_int most = (k_int)1 << d.piece_bits;
    k_int left = row.count - part * most;
    struct range range = {row.first + part * most, left < most ? left : most};
    return range;
}

/* In a window, which is a tile or a piece's length of entries, only one row of several parts can
 * start, and one go on. */
HELPER k_int slot_of(k_int first_window, k_int part) {
    return 2 * (first_window + part) + (part == 0);
}

#endif
