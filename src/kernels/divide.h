/* Listing the tiles and pieces of a struct k_division. */
#include "division.h"

HELPER int is_cut(struct k_division d, k_int row, struct range entries) {
    unsigned before = is_tiled(d) ? (unsigned)(entries.first + row) % (unsigned)d.tile_weight : 0;
    return entries.count + before > d.longest;
}

HELPER void set_pair(k_address at, k_int first, k_int second) {
    AT(int, at)[0] = (int)first;
    AT(int, at)[1] = (int)second;
}

HELPER void list_pieces(struct k_division d, k_address list, k_int row, struct range entries) {
    int count = is_tiled(d) ? 1 : parts_of(d, row, entries);
    k_int first = ATOMIC_COUNT(list, count);
    ROLLED for (int i = 0; i < count; i++)
        set_pair(piece_at(d, list, first + i), row, is_tiled(d) ? 1 : i);
}

/* A row sets the start of each tile that it opens, and the end of each that it closes. */
HELPER void bound_tiles(struct k_division d, k_address list, k_int row, struct range entries,
                        struct range before, int is_last) {
    k_int weight = d.tile_weight;
    k_int tile = window_of(d, row, entries.first);
    k_int end = entries.first + entries.count;
    k_int into = entries.first + row - tile * weight;
    if (!row || (before.count >= into && (into < 2 || !is_cut(d, row - 1, before))))
        set_pair(tile_at(list, tile), row, entries.first);
    if (is_cut(d, row, entries)) {
        ROLLED while ((tile + 1) * weight - row < end) {
            k_int border = ++tile * weight - row;
            set_pair(tile_at(list, tile) - 2 * sizeof(int), row + 1, border);
            set_pair(tile_at(list, tile), row, border);
        }
    }
    if (is_last || end + row + 1 >= (tile + 1) * weight)
        set_pair(tile_at(list, tile) + 2 * sizeof(int), row + 1, end);
}

KERNEL(divide_rows) {
    struct k_division d = a.division;
    if (!MAY_BE(K_WIDE))
        a.offsets.wide = 0;
    settle_batch(&a.batch, &thread);
    EACH_MATRIX(m, a.batch) {
        struct k_indices offsets = indices_from(a.offsets, m * a.offsets_step);
        EACH(row, a.rows) {
            struct range entries = range_of(offsets, row, a.base);
            if (is_cut(d, row, entries))
                list_pieces(d, list_of(d, m), row, entries);
            if (is_tiled(d))
                bound_tiles(d, list_of(d, m), row, entries,
                            range_of(offsets, row - (row > 0), a.base), row + 1 == a.rows);
        }
    }
}

KERNEL(shorten_indices) {
    EACH(work, a.tiles * K_BLOCK) {
        k_int row = work / K_BLOCK * a.rows_each;
        k_int first;
        k_int end;
        if (a.list) {
            k_address tile = tile_at(a.list, work / K_BLOCK);
            row = AT(const int, tile)[0];
            first = AT(const int, tile)[1];
            end = AT(const int, tile)[3];
        } else {
            first = index_at(a.offsets, row) - a.base;
            end = index_at(a.offsets, row + a.rows_each < a.rows ? row + a.rows_each : a.rows) -
                  a.base;
        }
        ROLLED for (k_int i = first + work % K_BLOCK; i < end; i += K_BLOCK) {
            k_int distance = index_at(a.indices, i) - row + 0x8000;
            AT(unsigned short, a.to)[i] = (unsigned short)distance;
            if (distance != (unsigned short)distance)
                *AT(int, a.failed) = 1;
        }
    }
}
