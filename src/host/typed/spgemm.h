/* The second pass of SpGEMM. */
#include "abi/abi.h"
#include "host/spgemm.h"
#include "host/typed/value.h"
#include <stdlib.h>

/* It lists each slot as it is first taken, and may write one place past them. */
SPECIALISED void sum_products(struct spgemm p, k_int row, struct table t, enum row_kind kind,
                              unsigned *slots) {
    EACH_ENTRY (i, p.a, row) {
        value of_a = AT(const value, p.a.values)[i];
        EACH_ENTRY (k, p.b, AT(const int, p.a.indices.at)[i]) {
            unsigned slot = slot_for(&t, kind, AT(const int, p.b.indices.at)[k]);
            value product = mul(of_a, AT(const value, p.b.values)[k]);
            value *sum = (value *)t.sums + slot;
            if (kind == REGULAR && t.marks[slot] == t.mark) {
                *sum += product;
                continue;
            }
            *sum = kind == REGULAR ? product : *sum + product;
            *slots = slot;
            slots += take_slot(&t, slot) || kind == REGULAR;
        }
    }
}

static void spgemm_share(const void *job, struct share share) {
    const struct spgemm p = *(const struct spgemm *)job;
    const int *offsets = AT(const int, p.c.offsets.at);
    struct span rows = csl_host_rows_of(share, p.c.offsets, p.c.rows);
    value alpha = value_of(p.alpha);
    int longest = 1;
    for (k_int row = rows.first; row < rows.end; row++)
        longest =
            offsets[row + 1] - offsets[row] > longest ? offsets[row + 1] - offsets[row] : longest;
    struct keyed *room = calloc((size_t)longest + 1, 2 * sizeof(struct keyed) + sizeof(unsigned));
    struct table t = {0};
    struct row_slots row = {.order = room};
    for (; room && rows.first < rows.end && begin_row(&t, &p, rows.first, sizeof(value));
         rows.first++) {
        int start = offsets[rows.first];
        size_t count = row.count = (size_t)(offsets[rows.first + 1] - start);
        note_length(&t, (int)count);
        value *sums = t.sums;
        row.slots = (unsigned *)(room + 2 * (size_t)longest);
        BY_KIND(sum_products, p, rows.first, t, row.slots);
        const struct keyed *order = csl_host_order_row(&t, &row, AT(int, p.c.indices.at) + start);
        for (size_t i = 0; i < count; i++) {
            (AT(value, p.c.values) + start)[i] = mul(alpha, sums[order[i].key]);
            sums[order[i].key] = 0;
        }
    }
    if (rows.first < rows.end)
        *p.failure = NV_CUSPARSE_STATUS_ALLOC_FAILED;
    free(room);
    free(t.sums);
}
