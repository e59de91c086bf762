/* SpMV in which a block streams the entries of some whole rows, leaves their products in shared
 * memory, and then sums each row. */
#include "lanes.h"

HELPER struct k_tile tile_of(const struct k_product *a) {
    if (MAY_BE(K_DIVIDED)) {
        struct bits b = {};
        load_if(1, 0, tile_at(list_of(a->division, matrix_of(a)), BLOCK), 16, &b);
        return {(int)b.w[0], (int)b.w[1], (int)b.w[2], (int)b.w[3]};
    }
    int first = BLOCK * a->lanes.rows;
    int end = first + a->lanes.rows < (int)a->a.rows ? first + a->lanes.rows : (int)a->a.rows;
    struct range entries = range_if(a, 1, first, end);
    return {first, (int)entries.first, end, (int)(entries.first + entries.count)};
}

HELPER int skewed(const struct k_product *a, int i) {
    return i + (i >> a->lanes.skew);
}

/* Loads that start on a cache line need fewer requests. */
HELPER int origin_of_tile(struct k_tile tile) {
    return MAY_BE(K_ALIGNED) ? tile.first_entry & -K_LINE : tile.first_entry;
}

HELPER void share_products(const struct k_product *a, struct k_tile tile) {
    unsigned first = origin_of_tile(tile) + THREAD;
    int left = tile.end_entry - (int)first;
    struct entries from = entries_of(a, first, left > 0 ? left : 0);
    k_address shortened = advance(a->shortened, first, 2);
    k_address x =
        origin_of(a, a->b, 0, a->a.base - (MAY_BE(K_SHORTENED) ? tile.first_row - 0x8000 : 0));
    struct entry e[K_STREAMED] = {};
    struct bits factors[K_STREAMED] = {};
    unsigned positions[K_STREAMED];
    UNROLLED for (unsigned n = 0; n < K_STREAMED; n++) {
        unsigned i = n * K_BLOCK;
        load_if(i < from.count && MAY_BE(K_SHORTENED), 1, advance(shortened, i, 2), 2, &e[n].index);
        load_if(i < from.count && !MAY_BE(K_SHORTENED), 1, advance(from.indices, i, index_size()),
                4, &e[n].index);
        positions[n] = position_of(a, from, i, 1);
    }
    UNROLLED for (unsigned n = 0; n < K_STREAMED; n++)
        fetch_value(from, n * K_BLOCK, positions[n], 1, &e[n]);
    UNROLLED for (unsigned n = 0; n < K_STREAMED; n++) load_if(
        n * K_BLOCK < from.count, 0, row_in(a->b, x, e[n].index.w[0]), size_of(K_B), &factors[n]);
    UNROLLED for (unsigned n = 0; n < K_STREAMED; n++) if (n * K_BLOCK < from.count)
        share(skewed(a, THREAD) + n * skewed(a, K_BLOCK),
              add_product({}, value_of(a, &e[n]), K_A, sum_in(factors[n], K_B, 0)));
}

/* A row that the tile's ends cut leaves its part's sum for finish_rows. */
HELPER void sum_row(const struct k_product *a, struct k_tile tile, int row, struct range entries,
                    int bits) {
    int lane = THREAD & ((1 << bits) - 1);
    int origin = origin_of_tile(tile);
    int first = (int)entries.first;
    int end = first + (int)entries.count;
    int goes_on = MAY_BE(K_DIVIDED) && first < tile.first_entry;
    int overruns = MAY_BE(K_DIVIDED) && end > tile.end_entry;
    struct sum sum = {};
    end = (overruns ? tile.end_entry : end) - origin;
    int i = (goes_on ? tile.first_entry : first) - origin + lane;
    if (MAY_BE(K_DIVIDED))
        ROLLED for (; i + (3 << bits) < end; i += 4 << bits) UNROLLED for (int n = 0; n < 4; n++)
            sum = add(sum, shared_at(skewed(a, i + (n << bits))));
    ROLLED for (; i < end; i += 1 << bits) sum = add(sum, shared_at(skewed(a, i)));
    add_lanes(1, 0, bits, &sum);
    if (row >= tile.end_row || lane)
        return;
    if (goes_on || overruns)
        store_sum(carry_at(a, slot_of(BLOCK - goes_on, goes_on), 0), K_SUM, sum);
    else
        write_result(a, row, 0, sum);
}

HELPER void multiply_by_streaming(const struct k_product *a) {
    struct k_tile tile = tile_of(a);
    int bits = a->lanes.entry_bits;
    if (MAY_BE(K_DIVIDED)) {
        /* As many lanes to a row as there are threads for. */
        int room = __builtin_clz((unsigned)(2 * (tile.end_row - tile.first_row) - 1)) - 23;
        bits = room < 0 ? 0 : room < bits ? room : bits;
    }
    int row = tile.first_row + (THREAD >> bits);
    struct range entries = range_if(a, row < tile.end_row, row, row + 1);
    share_products(a, tile);
    __syncthreads();
    ROLLED while (row - (THREAD % 32 >> bits) < tile.end_row) {
        sum_row(a, tile, row, entries, bits);
        if (!MAY_BE(K_DIVIDED))
            break;
        row += K_BLOCK >> bits;
        entries = range_if(a, row < tile.end_row, row, row + 1);
    }
}
