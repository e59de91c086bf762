/* SpGEMM, row by row: one pass counts each row's columns, and a second sums and sorts them. */
#ifndef CSL_HOST_SPGEMM_H
#define CSL_HOST_SPGEMM_H

#include "host/arithmetic.h"
#include "host/sort.h"
#include <stdatomic.h>

/* All three are zero-based 32-bit CSR. */
struct spgemm {
    struct k_rows a, b, c;
    k_int cols;
    struct k_scalar alpha;
    atomic_int *failure; /* cuSPARSE's code */
};

/* Numbers the columns of one row after another, in the order in which they come. Numbers go on
 * from row to row, so a slot with an earlier row's is free and nothing has to be cleared. The
 * table is hashed where that makes it smaller than a row of C. It starts as zeros. */
struct numbering {
    struct slot {
        int col;
        unsigned number;
    } * slots;
    unsigned before, last; /* the last number of the row before, and of this one */
    unsigned factor, shift, mask;
    size_t capacity;
};

bool csl_host_grow_numbering(struct numbering *n, size_t capacity);

/* For a row of at most `most` columns. False if memory ran out. */
static inline bool begin_row(struct numbering *n, k_int most, k_int cols) {
    enum { LEAST_HASHED = 1024, SLOTS_A_COLUMN = 8, MOST_IN_CACHE = 8192 };
    unsigned bits =
        64 - (unsigned)__builtin_clzll((k_word)(most * SLOTS_A_COLUMN) / 2 | (LEAST_HASHED - 1));
    bool hashed = cols > MOST_IN_CACHE && (k_int)1 << bits < cols;
    size_t slots = hashed ? (size_t)1 << bits : (size_t)cols;
    n->before = n->last;
    n->factor = hashed ? 0x9e3779b1 : 1;
    n->shift = hashed ? 32 - bits : 0;
    n->mask = (unsigned)slots - 1;
    return slots <= n->capacity || csl_host_grow_numbering(n, slots);
}

/* From 0. A column that is new gets the next. */
static inline unsigned number_of_column(struct numbering *n, int col) {
    for (unsigned at = (unsigned)col * n->factor >> n->shift;; at = (at + 1) & n->mask) {
        struct slot slot = n->slots[at];
        if (slot.number <= n->before) {
            n->slots[at] = (struct slot){col, ++n->last};
            return n->last - n->before - 1;
        }
        if (slot.col == col)
            return slot.number - n->before - 1;
    }
}

/* Writes a row's columns in order, and gives their numbers in that order. `numbered` has the
 * columns by number, and `order` has room for twice as many. Rows of a stencil come in the same
 * order, so it first tries the one that `order` holds, if that is for as many columns. */
void csl_host_order_row(const int *numbered, size_t count, size_t ordered, struct keyed *order,
                        int *cols);

#endif
