/* The second pass of SpGEMM. */
#include "abi/abi.h"
#include "host/spgemm.h"
#include "host/typed/value.h"
#include <stdlib.h>

/* One row of C, with its columns by number. */
struct row_sums {
    value *sums; /* zero between rows */
    int *cols;
};

static inline void sum_products(const struct spgemm *p, k_int row, struct numbering *n,
                                struct row_sums to) {
    const int *b_offsets = AT(const int, p->b.offsets.at);
    const int *b_cols = AT(const int, p->b.indices.at);
    int end = AT(const int, p->a.offsets.at)[row + 1];
    for (int i = AT(const int, p->a.offsets.at)[row]; i < end; i++) {
        int through = AT(const int, p->a.indices.at)[i];
        value factor = AT(const value, p->a.values)[i];
        for (int k = b_offsets[through], past = b_offsets[through + 1]; k < past; k++) {
            int col = b_cols[k];
            unsigned number = number_of_column(n, col);
            to.cols[number] = col;
            to.sums[number] += mul(factor, AT(const value, p->b.values)[k]);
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
    value *sums = calloc((size_t)longest, sizeof(value) + 2 * sizeof(struct keyed) + sizeof(int));
    struct numbering n = {0};
    size_t ordered = 0;
    for (; sums && rows.first < rows.end; rows.first++) {
        struct keyed *order = (struct keyed *)(sums + longest);
        struct row_sums row = {sums, (int *)(order + 2 * (size_t)longest)};
        int start = offsets[rows.first];
        size_t count = (size_t)(offsets[rows.first + 1] - start);
        if (!begin_row(&n, (k_int)count, p.cols))
            break;
        sum_products(&p, rows.first, &n, row);
        csl_host_order_row(row.cols, count, ordered, order, AT(int, p.c.indices.at) + start);
        ordered = count;
        for (size_t i = 0; i < count; i++) {
            (AT(value, p.c.values) + start)[i] = mul(alpha, sums[order[i].position]);
            sums[order[i].position] = 0;
        }
    }
    if (rows.first < rows.end)
        *p.failure = NV_CUSPARSE_STATUS_ALLOC_FAILED;
    free(sums);
    free(n.slots);
}
