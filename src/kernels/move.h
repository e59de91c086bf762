/* Kernels that move elements. */
#include "element.h"

KERNEL(fill) {
    struct element e = {a.low, a.high};
    EACH(i, a.count) {
        store(a.to, i, a.size, e);
    }
}

KERNEL(convert_indices) {
    EACH(i, a.count) {
        struct element e = {(k_word)((a.from.at ? index_at(a.from, i) : i) + a.add), 0};
        store(a.to.at, i, a.to.wide ? 8 : 4, e);
    }
}

KERNEL(gather) {
    EACH(i, a.count) {
        k_int source = a.map.at ? index_at(a.map, i) : i;
        struct element zero = {0, 0};
        store(a.to, i, a.size, source < 0 ? zero : load(a.from, source, a.size, a.conjugate));
    }
}

/* A block takes a square tile, and a warp 8 x 4 of it, so that a transposition uses whole memory
 * sectors on both sides with no shared memory. Each thread loads four elements,
 * then stores them. */
HELPER void copy_tile(struct k_copy_dense a, k_int work) {
    k_int tiles_across = (a.inner + K_TILE - 1) / K_TILE;
    k_int tiles_down = (a.outer + K_TILE - 1) / K_TILE;
    k_int fewer = tiles_across < tiles_down ? tiles_across : tiles_down;
    k_int tile = work / K_BLOCK;
    k_int slow = fewer == 1 ? tile : tile / fewer;
    k_int fast = tile - slow * fewer;
    k_int lane = work % K_BLOCK;
    k_int inner = (fewer == tiles_across ? fast : slow) * K_TILE + lane % 8;
    k_int outer = (fewer == tiles_across ? slow : fast) * K_TILE + lane / 8;
    if (outer >= a.outer || inner >= a.inner)
        return;
    /* Past the edge the first element is loaded again, so that no load hides behind a branch. */
    struct element e[4] = {{0, 0}, {0, 0}, {0, 0}, {0, 0}};
    UNROLLED for (k_int n = 0; n < 4 && a.from; n++) {
        k_int i = inner + 8 * n < a.inner ? inner + 8 * n : inner;
        e[n] = load(a.from, outer * a.from_outer_step + i * a.from_inner_step, a.from_size,
                    a.conjugate);
    }
    UNROLLED for (k_int n = 0; n < 4; n++) {
        if (a.change)
            e[n].low = change_precision((unsigned)e[n].low, a.change);
        if (inner + 8 * n < a.inner)
            store(a.to, outer * a.to_step + inner + 8 * n, a.to_size, e[n]);
    }
}

HELPER struct k_copy_dense plain_copy(struct k_copy_dense a, k_int size) {
    a.to_size = a.from_size = size;
    a.change = a.conjugate = 0;
    return a;
}

/* The usual sizes are constants, so that the compiler drops the branches on them. */
KERNEL(copy_dense) {
    k_int tiles = (a.inner + K_TILE - 1) / K_TILE * ((a.outer + K_TILE - 1) / K_TILE);
    k_int size = a.change || a.conjugate ? 0 : a.to_size;
    EACH_MATRIX(m, a.batch) {
        struct k_copy_dense one = a;
        one.to += (k_address)(m * a.to_batch_step * a.to_size);
        one.from += (k_address)(m * a.from_batch_step * a.from_size);
        EACH(work, tiles * K_BLOCK) {
            if (size == 8)
                copy_tile(plain_copy(one, 8), work);
            else if (size == 4)
                copy_tile(plain_copy(one, 4), work);
            else
                copy_tile(one, work);
        }
    }
}
