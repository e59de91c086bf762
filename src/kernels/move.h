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
        store_index(a.to, i, (a.from.at ? index_at(a.from, i) : i) + a.add);
    }
}

KERNEL(gather) {
    EACH(i, a.count) {
        k_int source = a.map.at ? index_at(a.map, i) : i;
        struct element zero = {0, 0};
        store(a.to, i, a.size, source < 0 ? zero : load(a.from, source, a.size, a.conjugate));
    }
}

/* A warp takes 8 x 4 elements at a time, so that a transposition uses whole memory sectors on both
 * sides with no shared memory. Each thread loads four elements, then stores them. They lie along
 * `inner`, unless that is short. */
HELPER void copy_four(struct k_copy_dense a, k_int size, k_int inner, k_int outer) {
    k_int across = a.inner > 8 ? 8 : 0;
    k_int down = across ? 0 : K_TILE;
    k_int to = outer * a.to_step + inner;
    k_int from = outer * a.from_outer_step + inner * a.from_inner_step;
    struct element e[4] = {{0, 0}, {0, 0}, {0, 0}, {0, 0}};
    int inside[4];
    /* Past the edge the first element is loaded again, so that no load hides behind a branch. */
    UNROLLED for (k_int n = 0; n < 4; n++) {
        inside[n] = inner + n * across < a.inner && outer + n * down < a.outer;
        k_int step = down * a.from_outer_step + across * a.from_inner_step;
        if (a.from)
            e[n] = load(a.from, from + (inside[n] ? n * step : 0), size, a.conjugate);
    }
    UNROLLED for (k_int n = 0; n < 4; n++) if (inside[n])
        store(a.to, to + n * (down * a.to_step + across), size, e[n]);
}

/* Each size is a constant in its own call, so that the compiler drops the branches on it. */
KERNEL(copy_dense) {
    k_int tiles_across = K_PARTS(a.inner, K_TILE);
    EACH_MATRIX(m, a.batch) {
        struct k_copy_dense one = a;
        one.to += (k_address)(m * a.to_batch_step * a.size);
        one.from += (k_address)(m * a.from_batch_step * a.size);
        EACH(work, K_COPY_THREADS(a.inner, a.outer)) {
            k_int tile = work / K_BLOCK;
            k_int inner = tile % tiles_across * K_TILE + work % 8;
            k_int outer = tile / tiles_across * K_COPY_HEIGHT(a.inner) + work % K_BLOCK / 8;
            if (inner >= a.inner || outer >= a.outer)
                continue;
            if (a.size == 8)
                copy_four(one, 8, inner, outer);
            else if (a.size == 4)
                copy_four(one, 4, inner, outer);
            else
                copy_four(one, a.size, inner, outer);
        }
    }
}
