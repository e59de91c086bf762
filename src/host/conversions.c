/* Transposition, sorting coordinates, and sparse to dense. */
#include "host/descriptors.h"
#include "host/sort.h"
#include <string.h>

struct transposition {
    struct k_rows from, to;
};

/* While entries are dealt out, offsets[col + 1] is the place of the column's next. */
SPECIALISED void deal(struct transposition t, k_int size, bool is_large) {
    const int *offsets = AT(const int, t.from.offsets.at);
    const int *cols = AT(const int, t.from.indices.at);
    int *next = AT(int, t.to.offsets.at) + 1;
    for (k_int row = 0, i = 0; row < t.from.rows; row++) {
        for (k_int end = offsets[row + 1]; i < end; i++) {
            struct element e = load(t.from.values, i, size, 0);
            int to = next[cols[i]]++;
            if (is_large) {
                __builtin_prefetch(AT(char, t.to.indices.at) + to * (k_int)sizeof(int) + CACHE_LINE,
                                   1);
                __builtin_prefetch(AT(char, t.to.values) + to * size + CACHE_LINE, 1);
            }
            AT(int, t.to.indices.at)[to] = (int)row;
            store(t.to.values, to, size, e);
        }
    }
}

SPECIALISED void deal_entries(struct transposition t, k_int size) {
    if (t.from.count > 1 << 17)
        deal(t, size, true);
    else
        deal(t, size, false);
}

static void transpose(const void *job) {
    const struct transposition t = *(const struct transposition *)job;
    int *offsets = AT(int, t.to.offsets.at);
    memset(offsets, 0, sizeof *offsets * (size_t)(t.to.rows + 1));
    _Pragma("GCC unroll 4") for (k_int i = 0; i < t.from.count; i++)
        offsets[AT(const int, t.from.indices.at)[i] + 1]++;
    for (int row = 0, sum = 0; row < t.to.rows; row++) {
        int count = offsets[row + 1];
        offsets[row + 1] = sum;
        sum += count;
    }
    BY_SIZE(deal_entries, t, size_of(t.from.type));
}

static int csr2csc(void *handle, int rows, int cols, int nnz, const void *values,
                   const void *offsets, const void *indices, void *to_values, void *to_offsets,
                   void *to_indices, int type, int action, int base, int algorithm,
                   void *workspace) {
    const struct transposition job = {
        narrow_rows(rows, nnz, csl_host_type(type), values, offsets, indices),
        narrow_rows(cols, nnz, csl_host_type(type), to_values, to_offsets, to_indices)};
    return QUEUE(handle, transpose, job);
}

struct coordinates {
    int *rows, *cols, *positions; /* the positions count up from 0 */
    struct keyed *room;
    size_t count;
};

/* By row, and then each row by column. */
static void sort_coordinates(const void *job) {
    const struct coordinates c = *(const struct coordinates *)job;
    struct keyed *items = c.room;
    struct keyed *spare = c.room + c.count;
    for (size_t i = 0; i < c.count; i++)
        items[i] = (struct keyed){c.rows[i], (int)i};
    const struct keyed *sorted = csl_host_sort(items, spare, c.count);
    for (size_t i = 0; i < c.count; i++) {
        c.rows[i] = sorted[i].key;
        items[i] = (struct keyed){c.cols[sorted[i].position], sorted[i].position};
    }
    for (size_t first = 0, end = 0; first < c.count; first = end) {
        while (end < c.count && c.rows[end] == c.rows[first])
            end++;
        sorted = csl_host_sort(items + first, spare, end - first);
        for (size_t i = first; i < end; i++) {
            c.cols[i] = sorted[i - first].key;
            c.positions[i] = sorted[i - first].position;
        }
    }
}

static int measure_sort(void *handle, int m, int n, int nnz, const void *rows, const void *cols,
                        size_t *bytes) {
    *bytes = 2 * sizeof(struct keyed) * (size_t)nnz;
    return 0;
}

static int coosort(void *handle, int m, int n, int nnz, void *rows, void *cols, void *positions,
                   void *workspace) {
    const struct coordinates job = {rows, cols, positions, workspace, (size_t)nnz};
    return QUEUE(handle, sort_coordinates, job);
}

struct spreading {
    struct k_rows a;
    struct dense to; /* its padding is cleared too, as cuSPARSE does */
};

static void spread(const void *job) {
    const struct spreading s = *(const struct spreading *)job;
    k_int size = size_of(s.a.type);
    struct place last = {0, s.to.rows - 1, s.to.cols - 1};
    memset(AT(void, s.to.values.at), 0,
           address_in(s.to.values, last) + (size_t)size - s.to.values.at);
    for (k_int row = 0, i = 0; row < s.a.rows; row++)
        for (k_int end = index_at(s.a.offsets, row + 1) - s.a.base; i < end; i++)
            store(address_in(s.to.values, (struct place){0, row, column_at(&s.a, 0, i)}), 0, size,
                  load(s.a.values, i, size, 0));
}

static int to_dense(void *handle, void *A, void *D, int algorithm, void *workspace) {
    const struct spreading job = {((const struct sparse *)A)->a, *(const struct dense *)D};
    return QUEUE(handle, spread, job);
}

const struct csl_provided csl_host_conversions[] = {
    SUCCEEDS(cusparseCsr2cscEx2_bufferSize),
    PROVIDES(cusparseCsr2cscEx2, csr2csc),
    PROVIDES(cusparseXcoosort_bufferSizeExt, measure_sort),
    PROVIDES(cusparseXcoosortByRow, coosort),
    SUCCEEDS(cusparseSparseToDense_bufferSize),
    PROVIDES(cusparseSparseToDense, to_dense),
    {0},
};
