/* Dense to sparse. */
#include "element.h"

/* By its bits, so that no NaN and no subnormal number passes for zero. */
HELPER int is_nonzero(struct element e, k_int type) {
    k_word signs =
        1ULL << (8 * (type == K_C64 ? 8 : size_of(type)) - 1) | (type == K_C32 ? 1ULL << 31 : 0);
    return ((e.low | e.high) & ~signs) != 0;
}

/* Adjacent threads take chunks that are close in memory. With `collects`, each writes its entries.
 */
HELPER void walk_chunks(struct k_count_nonzeros a, struct k_thread thread, int collects) {
    k_int across = K_PARTS(a.cols, K_CHUNK);
    k_int size = size_of(a.type);
    EACH(work, a.rows * across) {
        k_int row = a.row_step == 1 ? work % a.rows : work / across;
        k_int part = a.row_step == 1 ? work / a.rows : work % across;
        k_int chunk = row * across + part;
        k_int count = collects ? AT(const k_int, a.counts)[chunk] : 0;
        k_int end = collects ? AT(const k_int, a.counts)[chunk + 1] : K_CHUNK;
        if (collects && !part)
            AT(int, a.offsets)[row] = (int)count;
        if (collects && chunk + 1 == a.rows * across)
            AT(int, a.offsets)[a.rows] = (int)end;
        if (count == end)
            continue;
        for (k_int col = part * K_CHUNK; col < (part + 1) * K_CHUNK && col < a.cols; col++) {
            struct element e = load(a.from, row * a.row_step + col * a.col_step, size, 0);
            if (collects && is_nonzero(e, a.type)) {
                AT(int, a.indices)[count] = (int)col;
                store(a.values, count, size, e);
            }
            count += is_nonzero(e, a.type);
        }
        if (!collects)
            AT(k_int, a.counts)[chunk] = count;
    }
}

KERNEL(count_nonzeros) {
    walk_chunks(a, thread, 0);
    if (!thread.number)
        AT(k_int, a.counts)[a.rows * K_PARTS(a.cols, K_CHUNK)] = 0;
}

KERNEL(collect_nonzeros) {
    walk_chunks(a, thread, 1);
}
