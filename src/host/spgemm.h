/* SpGEMM, row by row: one pass counts each row's columns, and a second sums and sorts them. */
#ifndef CSL_HOST_SPGEMM_H
#define CSL_HOST_SPGEMM_H

#include "host/arithmetic.h"
#include "host/sort.h"
#include <stdatomic.h>
#include <stdint.h>

/* All three are zero-based 32-bit CSR. */
struct spgemm {
    struct k_rows a, b, c;
    k_int cols;
    k_int left, right; /* how far B's entries lie from its diagonal, at most */
    struct k_scalar alpha;
    atomic_int *failure; /* cuSPARSE's code */
};

/* A slot for each column of one row of C after another. If they lie within a short range, a
 * column's slot is its place in that. Otherwise they are hashed, so the table's size never depends
 * on the matrix's width. It starts as zeros. */
struct table {
    int *marks; /* one more than the last row that took the slot */
    int *cols;  /* if they are hashed */
    void *sums; /* zero between rows */
    size_t capacity;

    int mark, least, range; /* range is 0 if they are hashed */
    unsigned shift, mask;
    int length, repeats; /* of the last row, and how many before it were as long */
};

bool csl_host_grow_table(struct table *table, size_t capacity, size_t sum_size);

enum { LONGEST_RANGE = 1 << 16 };

/* For a row that the bands of A and B leave too wide: looks at its products, and gives its slots.
 */
k_int csl_host_measure_row(struct table *table, const struct spgemm *p, k_int row);

/* False if memory ran out. */
SPECIALISED bool begin_row(struct table *t, const struct spgemm *p, k_int row, size_t sum_size) {
    const int *ends = AT(const int, p->a.offsets.at) + row;
    const int *cols = AT(const int, p->a.indices.at);
    k_int least = ends[0] < ends[1] ? cols[ends[0]] - p->left : 0;
    k_int end = ends[0] < ends[1] ? smaller(cols[ends[1] - 1] + p->right + 1, p->cols) : 0;
    t->mark = (int)row + 1;
    t->least = (int)larger(least, 0);
    t->range = (int)larger(end - t->least, 1);
    k_int slots = t->range <= LONGEST_RANGE ? t->range : csl_host_measure_row(t, p, row);
    return (size_t)slots <= t->capacity || csl_host_grow_table(t, (size_t)slots, sum_size);
}

static inline void note_length(struct table *t, int length) {
    t->repeats = length == t->length ? t->repeats + 1 : 0;
    t->length = length;
}

/* In the rows of a stencil, the CPU learns which products come first in their column, and a branch
 * on that is quicker than arithmetic. */
enum row_kind { REGULAR, IRREGULAR, HASHED };

static inline bool is_regular(const struct table *t) {
    return t->repeats >= 2;
}

#define BY_KIND(function, p, row, t, last)                                                         \
    (!(t).range         ? function(p, row, t, HASHED, last)                                        \
     : is_regular(&(t)) ? function(p, row, t, REGULAR, last)                                       \
                        : function(p, row, t, IRREGULAR, last))

/* Whether it was free. */
SPECIALISED bool take_slot(const struct table *t, unsigned slot) {
    bool was_free = t->marks[slot] != t->mark;
    t->marks[slot] = t->mark;
    return was_free;
}

SPECIALISED unsigned slot_for(const struct table *t, enum row_kind kind, int col) {
    if (kind != HASHED)
        return (unsigned)(col - t->least);
    unsigned slot = (unsigned)col * 0x9e3779b1 >> t->shift;
    while (t->marks[slot] == t->mark && t->cols[slot] != col)
        slot = (slot + 1) & t->mask;
    t->cols[slot] = col;
    return slot;
}

/* The position i of each entry in a row. */
/* NOLINTBEGIN(bugprone-macro-parentheses): i is declared. */
#define EACH_ENTRY(i, matrix, row)                                                                 \
    for (k_int i = AT(const int, (matrix).offsets.at)[row],                                        \
               i##_end = AT(const int, (matrix).offsets.at)[(row) + 1];                            \
         (i) < i##_end; (i)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The slots of a row, and room to sort them. It starts as zeros, but for the arrays. */
struct row_slots {
    unsigned *slots;
    struct keyed *order; /* twice as long */
    size_t count;
    size_t ordered; /* the count of the last row that was sorted */
};

/* Writes the row's columns in order, and gives their slots in that order, as keys. */
const struct keyed *csl_host_order_row(const struct table *table, struct row_slots *row, int *cols);

#endif
