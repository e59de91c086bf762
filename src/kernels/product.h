/* The arguments of the kernels for C = alpha A B + beta C. The general kernel and the tuned ones
 * take the same. */
#ifndef CSL_KERNELS_PRODUCT_H
#define CSL_KERNELS_PRODUCT_H

#include "kernels.h"

/* A, by rows. Steps lead from one matrix of a batch to the next, in elements. */
struct K_ARGUMENTS k_rows {
    struct k_indices offsets, indices;
    k_address values;
    k_address map; /* if not 0, each entry's 32-bit position among the values */
    k_int offsets_step, indices_step, values_step;
    k_int rows, count;     /* count is of the indices */
    k_int shape, ell_cols; /* shape is the block or slice size */
    int layout, base, type, column_major_blocks;
};

/* Steps are in bytes. */
struct K_ARGUMENTS k_dense {
    k_address at;
    k_int row_step, col_step, batch_step;
    k_int type;
};

/* In device memory, or else these bits. */
struct k_scalar {
    k_address at;
    k_word low, high;
};

/* How a tuned kernel shares out CSR's rows. A row that is too long for its threads is cut into
 * pieces, which a block each multiplies. The sums of a row with several pieces are carried to a
 * second kernel.
 *
 * The streaming kernel has tiles for rows of uneven length instead. Entry i of row r weighs
 * i + r, and lies in tile weight / tile_weight. A row stays whole in the tile where it starts,
 * unless it would overrun the tile's capacity; then each tile has its part, and one piece stands
 * for them.
 *
 * Each structure of a batch has a list of 32-bit numbers, which starts as zeros: the number of
 * pieces, the tiles, and the pieces. */
struct K_ARGUMENTS k_division {
    k_address list;  /* 0 if no row is too long, and there are no tiles */
    k_int list_step; /* in bytes */
    int longest;     /* that is not cut; with tiles, their capacity */
    int piece_bits;  /* a piece has at most 2^piece_bits entries */
    int tile_weight, tiles;
    int piece_blocks; /* these come first in the grid's x; the rest take rows */
    k_int most_pieces, slots;
};

struct k_tile {
    int first_row, first_entry, end_row, end_entry;
};

struct k_piece {
    int row, part;
};

enum { K_LIST_HEAD = sizeof(struct k_tile) };

struct K_ARGUMENTS k_divide_rows {
    struct k_indices offsets;
    struct k_division division;
    k_int offsets_step, rows, base, batch;
};

/* For each streaming block, writes its indices less its first row, plus 2^15, in 16 bits. Sets
 * *failed if one does not fit. */
struct K_ARGUMENTS k_shorten_indices {
    k_address to, failed;
    struct k_indices offsets, indices;
    k_address list; /* if 0, each tile has rows_each rows */
    k_int tiles, rows_each, rows, base;
};

/* How a tuned kernel's threads are laid out. From its low bits up, a thread's number gives its
 * columns, its share of a row's entries, its row, and its group of columns. */
struct k_lanes {
    int column_bits, entry_bits, group_bits;
    int finishes; /* the streaming kernel is its own finisher, which saves compiling one */
    int rows;     /* of a streaming block without tiles */
    int skew;     /* streamed product i is kept at i + (i >> skew), to spread rows over the banks */
    int ahead, rows_ahead; /* how far to prefetch entries and offsets; 0 for not at all */
    int packs_c;           /* C can be stored 16 bytes at a time */
};

enum k_method {
    K_GENERAL,
    K_STREAM,  /* one column */
    K_NARROW,  /* a column to a lane */
    K_STRIDED, /* several, each loaded on its own */
    K_PACKED,  /* several, loaded 16 bytes at a time */
    K_SCATTER,
    K_FINISH /* adds up what the pieces of each row have carried */
};

/* The entries that a streaming thread takes at most. */
enum { K_STREAMED = 5 };

/* A streaming block that is K_ALIGNED also takes the entries before its own, back to a multiple of
 * this. */
enum { K_LINE = 32 };

struct K_ARGUMENTS k_product {
    struct k_rows a;
    struct k_dense b, c;
    struct k_scalar alpha, beta;
    k_int cols, batch;
    int sum_type, conjugate_a, conjugate_b;

    /* The rest is for the tuned kernels. */
    struct k_division division;
    k_address carries;   /* for each matrix, `slots` rows of cols sums */
    k_address shortened; /* if not 0, stands for the indices */
    int blends;          /* not if beta is 0 and alpha is not, both on the host */
    struct k_lanes lanes;
    int first_y,
        first_z; /* y counts groups of columns, and z matrices; large grids come in parts */
};

#define k_multiply k_product

#endif
