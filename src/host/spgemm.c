#include "host/spgemm.h"
#include "host/descriptors.h"
#include <stdlib.h>
#include <string.h>

/* One block holds the sums, the marks and the columns. */
bool csl_host_grow_table(struct table *t, size_t capacity, size_t sum_size) {
    capacity += t->capacity;
    free(t->sums);
    t->sums = calloc(capacity, sum_size + 2 * sizeof(int));
    if (!t->sums)
        return false;
    t->marks = (int *)((char *)t->sums + capacity * sum_size);
    t->cols = t->marks + capacity;
    t->capacity = capacity;
    return true;
}

/* The rows of B are scattered then, so those for a later entry of A are fetched. */
SPECIALISED void fetch_ahead(const struct spgemm *p, k_int i) {
    enum { AHEAD = 12 };
    const int *b_offsets = AT(const int, p->b.offsets.at);
    const int *through = AT(const int, p->a.indices.at);
    if (i + AHEAD + AHEAD >= p->a.count)
        return;
    __builtin_prefetch(b_offsets + through[i + AHEAD + AHEAD]);
    for (int end = 0; end < 2; end++) {
        k_int k = b_offsets[through[i + AHEAD] + end];
        __builtin_prefetch(AT(const int, p->b.indices.at) + k);
        if (p->c.values)
            __builtin_prefetch(AT(const char, p->b.values) + k * size_of(p->b.type));
    }
}

k_int csl_host_measure_row(struct table *t, const struct spgemm *p, k_int row) {
    enum { LEAST_HASHED = 1024, SLOTS_A_PRODUCT = 8 };
    const int *a_offsets = AT(const int, p->a.offsets.at);
    const int *b_cols = AT(const int, p->b.indices.at);
    int least = INT32_MAX;
    int most = 0;
    k_int products = 0;
    for (int i = a_offsets[row]; i < a_offsets[row + 1]; i++) {
        const int *ends = AT(const int, p->b.offsets.at) + AT(const int, p->a.indices.at)[i];
        fetch_ahead(p, i);
        if (ends[0] == ends[1])
            continue;
        products += ends[1] - ends[0];
        least = b_cols[ends[0]] < least ? b_cols[ends[0]] : least;
        most = b_cols[ends[1] - 1] > most ? b_cols[ends[1] - 1] : most;
    }
    t->least = least;
    t->range = products ? most - least + 1 : 1;
    if (t->range <= LONGEST_RANGE || t->range <= products * SLOTS_A_PRODUCT)
        return t->range;
    int bits = 64 - __builtin_clzll((k_word)(products * SLOTS_A_PRODUCT - 1) | (LEAST_HASHED - 1));
    t->range = 0;
    t->shift = 32 - (unsigned)bits;
    t->mask = (1U << bits) - 1;
    return (k_int)t->mask + 1;
}

enum { MOST_WORDS = 128 };

static void order_by_bits(const struct table *t, struct row_slots *row, struct keyed *to,
                          int *cols) {
    k_word words[MOST_WORDS];
    int count = K_PARTS(t->range, 64);
    int least = t->least;
    memset(words, 0, sizeof *words * (size_t)count);
    for (size_t i = 0, slots = row->count; i < slots; i++)
        words[row->slots[i] / 64] |= 1ULL << row->slots[i] % 64;
    for (int i = 0; i < count; i++) {
        for (k_word word = words[i]; word; word &= word - 1) {
            int slot = 64 * i + __builtin_ctzll(word);
            to++->key = slot;
            *cols++ = least + slot;
        }
    }
}

static inline int column_in(struct table t, unsigned slot) {
    return t.range ? t.least + (int)slot : t.cols[slot];
}

static bool take_in_order(struct table t, struct row_slots row, int *cols) {
    int last = -1;
    for (size_t i = 0; i < row.count; i++) {
        unsigned slot = row.slots[row.order[i].position];
        int col = column_in(t, slot);
        if (col < last)
            return false;
        row.order[i].key = (int)slot;
        cols[i] = last = col;
    }
    return true;
}

/* The rows of a stencil meet their columns in one order, so the last that was sorted is tried. */
const struct keyed *csl_host_order_row(const struct table *t, struct row_slots *row, int *cols) {
    struct keyed *order = row->order;
    size_t count = row->count;
    if (count == row->ordered && take_in_order(*t, *row, cols))
        return order;
    if (t->range && t->range <= 64 * smaller((k_int)count / 2, MOST_WORDS) && !is_regular(t)) {
        order_by_bits(t, row, order, cols);
        return order;
    }
    for (size_t i = 0; i < count; i++)
        order[i] = (struct keyed){column_in(*t, row->slots[i]), (int)i};
    const struct keyed *sorted = csl_host_sort(order, order + count, count);
    for (size_t i = 0; i < count; i++) {
        cols[i] = sorted[i].key;
        order[i] = (struct keyed){(int)row->slots[sorted[i].position], sorted[i].position};
    }
    row->ordered = count;
    return order;
}

SPECIALISED void count_columns(struct spgemm p, k_int row, struct table t, enum row_kind kind,
                               int *length) {
    int count = 0;
    EACH_ENTRY (i, p.a, row) {
        EACH_ENTRY (k, p.b, AT(const int, p.a.indices.at)[i]) {
            unsigned slot = slot_for(&t, kind, AT(const int, p.b.indices.at)[k]);
            if (kind != REGULAR || t.marks[slot] != t.mark)
                count += take_slot(&t, slot) || kind == REGULAR;
        }
    }
    *length = count;
}

/* Writes each row's length in place of its end. */
static void count_rows(const void *job, struct share share) {
    const struct spgemm p = *(const struct spgemm *)job;
    struct span rows = csl_host_rows_of(share, p.a.offsets, p.a.rows);
    struct table t = {0};
    for (; rows.first < rows.end && begin_row(&t, &p, rows.first, 0); rows.first++) {
        int *length = AT(int, p.c.offsets.at) + rows.first + 1;
        BY_KIND(count_columns, p, rows.first, t, length);
        note_length(&t, *length);
    }
    if (rows.first < rows.end)
        *p.failure = NV_CUSPARSE_STATUS_ALLOC_FAILED;
    free(t.sums);
}

static void measure_band(struct spgemm *p) {
    const int *offsets = AT(const int, p->b.offsets.at);
    const int *cols = AT(const int, p->b.indices.at);
    k_int left = 0;
    k_int right = 0;
    for (k_int row = 0, rows = p->b.rows; row < rows; row++) {
        if (offsets[row] == offsets[row + 1])
            continue;
        left = larger(left, row - cols[offsets[row]]);
        right = larger(right, cols[offsets[row + 1] - 1] - row);
    }
    p->left = left;
    p->right = right;
}

static int run_pass(void *handle, void (*pass)(const void *job, struct share share),
                    const void *alpha, const struct sparse *A, const struct sparse *B,
                    const struct sparse *C) {
    atomic_int failure = 0;
    struct spgemm job = {A->a,
                         B->a,
                         C->a,
                         B->cols,
                         .alpha = csl_host_scalar(handle, alpha, A->a.type),
                         .failure = &failure};
    double products = (double)A->a.count * (double)B->a.count / (double)B->a.rows;
    csl_host_wait(stream_of(handle));
    measure_band(&job);
    /* The parts are large, since each makes a table of its own. */
    csl_host_share_out((products + (double)A->a.rows) / 4, pass, &job);
    return failure;
}

static int count(void *handle, int op_a, int op_b, const void *alpha, void *A, void *B,
                 const void *beta, void *C, int type, int algorithm, void *state, size_t *bytes,
                 void *workspace) {
    if (!workspace)
        return 0;
    int failure = run_pass(handle, count_rows, alpha, A, B, C);
    if (failure)
        return failure;
    struct k_rows *c = &((struct sparse *)C)->a;
    int *offsets = AT(int, c->offsets.at);
    k_int sum = offsets[0] = 0;
    for (k_int row = 1; row <= c->rows; row++)
        offsets[row] = (int)(sum += offsets[row]);
    c->count = sum;
    return sum < INT32_MAX ? 0 : NV_CUSPARSE_STATUS_NOT_SUPPORTED;
}

static int fill(void *handle, int op_a, int op_b, const void *alpha, void *A, void *B,
                const void *beta, void *C, int type, int algorithm, void *state) {
    return run_pass(handle, csl_host_arithmetic(csl_host_type(type))->fill_product, alpha, A, B, C);
}

const struct csl_provided csl_host_spgemm[] = {
    PROVIDES(cusparseSpGEMM_createDescr, csl_host_create_handle),
    PROVIDES(cusparseSpGEMM_destroyDescr, csl_host_destroy),
    SUCCEEDS(cusparseSpGEMM_workEstimation),
    SUCCEEDS(cusparseSpGEMM_estimateMemory),
    PROVIDES(cusparseSpGEMM_compute, count),
    PROVIDES(cusparseSpGEMM_copy, fill),
    {0},
};
