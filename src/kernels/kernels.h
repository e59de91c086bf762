/* The arguments of the kernels that check and reshape. Each kernel takes one struct, and
 * kernels.def has its launch shape. tools/maintain/update_ptx.py compiles them. */
#ifndef CSL_KERNELS_H
#define CSL_KERNELS_H

/* Spelled out, since the device build has no C library headers. */
typedef long long k_int;
typedef unsigned long long k_word;
typedef unsigned long long k_address;

enum { K_BLOCK = 256, K_SLOTS = 128, K_CHUNK = 32, K_SLICE = 32, K_TILE = 32, K_RUN = 8 };

/* Enough blocks to fill the largest GPU a few times over; each thread strides over the rest. A
 * kernel whose threads each end with an atomic addition takes fewer. */
enum { K_MANY_BLOCKS = 4096, K_FEW_BLOCKS = 1024 };

#define K_PARTS(count, size) (((count) + (size)-1) / (size))

/* Arguments are all numbers, so they must be given by name. */
#if __has_attribute(designated_init)
#define K_ARGUMENTS __attribute__((designated_init))
#else
#define K_ARGUMENTS
#endif

/* cuSPARSE's CSR kernels cut the entries into tiles, each a multiple of this. */
enum { K_CSR_TILE_UNIT = 128 };

/* The numbers of csl_type. */
enum { K_F16 = 1, K_BF16, K_F32, K_F64, K_C32, K_C64, K_I8, K_I32 };

struct k_indices {
    k_address at; /* 0 if there is no such array */
    k_int wide;   /* 64-bit, or else 32-bit */
};

/* Starts as zeros. A position p is kept as ~p under a maximum, so 0 is none and the first wins.
 * Counts are spread over slots, so that threads do not queue on one address. */
struct k_findings {
    k_word bad_offset, bad_index, bad_row, bad_padding;
    k_word row_descent, disorder, empty_row;
    k_word longest_row, tile_of_32_rows; /* lengths */
    k_word counts[K_SLOTS][4];
};

/* Offsets must run from base to base + count without descending. With indices, the descents of
 * indices from one row to the next are taken off the count that check_indices makes. */
struct K_ARGUMENTS k_check_offsets {
    k_address findings;
    struct k_indices offsets, indices;
    k_int rows, count, base, multiple_of, batch, offsets_stride, indices_stride;
};

/* Indices must lie in [base, base + limit), and rows, if any, in [base, base + row_limit). Counts
 * the entries that do not come strictly after the one before. */
struct K_ARGUMENTS k_check_indices {
    k_address findings;
    struct k_indices indices, rows;
    k_int count, base, limit, row_limit, batch, stride;
};

/* For ELL: each row holds valid indices and then only -1. Counts the valid ones. Sliced-ELL has
 * offsets and a slice size; Blocked-ELL has a width. */
struct K_ARGUMENTS k_check_padding {
    k_address findings;
    struct k_indices offsets, indices;
    k_int rows, stored_rows, base, limit, slice_size, width;
};

/* For valid CSR: finds the longest row, and counts the rows whose first, middle and last columns
 * lie next to those of the row before. */
struct K_ARGUMENTS k_profile_rows {
    k_address findings;
    struct k_indices offsets, indices;
    k_int rows, base;
};

/* Records, as disorder, an index that occurs twice. seen is a zeroed bit for each valid index. */
struct K_ARGUMENTS k_find_repeat {
    k_address findings, seen;
    struct k_indices indices;
    k_int count, base;
};

/* In sorted CSR, writes each row's diagonal position (64-bit), or -1. */
struct K_ARGUMENTS k_find_diagonal {
    k_address positions;
    struct k_indices offsets, indices;
    k_int rows, base;
};

/* Records in *first the first row whose diagonal is absent or zero, or, for a
 * factor, not finite. */
struct K_ARGUMENTS k_check_diagonal {
    k_address first, positions, values;
    k_int rows, wide, parts, is_factor;
};

struct K_ARGUMENTS k_fill {
    k_address to;
    k_int count, size;
    k_word low, high;
};

/* to[i] = from[i] + add, or i + add with no from. */
struct K_ARGUMENTS k_convert_indices {
    struct k_indices to, from;
    k_int count, add;
};

/* to[i] = from[map[i]], or zero where that is -1, or from[i] with no map. */
struct K_ARGUMENTS k_gather {
    k_address to, from;
    struct k_indices map;
    k_int count, size, conjugate;
};

enum { K_SAME, K_WIDEN_F16, K_WIDEN_BF16, K_NARROW_F16, K_NARROW_BF16 };

/* Along `inner`, the destination is contiguous. Steps are in elements. With no from, it writes
 * zeros. `change` is between a half-precision type and f32. */
struct K_ARGUMENTS k_copy_dense {
    k_address to, from;
    k_int inner, outer, to_step, from_inner_step, from_outer_step;
    k_int batch, to_batch_step, from_batch_step;
    k_int to_size, from_size, conjugate, change;
};

enum { K_COMPRESSED, K_COO, K_BSR, K_BLOCKED_ELL, K_SLICED_ELL };

/* Writes the zero-based 32-bit coordinates of each stored value. Padding gets (rows, cols), which
 * sorts last either way. `shape` is the block or slice size. */
struct K_ARGUMENTS k_expand {
    k_address to_rows, to_cols;
    struct k_indices offsets, row_indices, indices;
    k_int layout, count, rows, cols, base, shape, ell_cols, column_major_blocks;
};

/* Writes each entry's 32-bit row, from the base. A thread takes K_RUN entries. */
struct K_ARGUMENTS k_list_rows {
    k_address to_rows;
    struct k_indices offsets;
    k_int count, rows, base;
};

/* Writes rows + 1 zero-based 32-bit offsets for sorted row numbers. */
struct K_ARGUMENTS k_compress {
    k_address offsets;
    struct k_indices row_numbers;
    k_int rows, count, base;
};

/* The two halves of an exclusive prefix sum over 64-bit numbers. */
struct K_ARGUMENTS k_sum_chunks {
    k_address sums, numbers;
    k_int count;
};
struct K_ARGUMENTS k_spread_chunks {
    k_address sums, numbers; /* with no sums, each chunk starts from 0 */
    k_int count;
};

/* Writes count + 1 marks: 1 for each sorted entry that differs from the one before, and, with
 * lower_only, is not above the diagonal. */
struct K_ARGUMENTS k_mark {
    k_address marks, rows, cols;
    k_int count, lower_only;
};

/* Moves the marked entries' 32-bit coordinates, and their positions, to the summed marks. */
struct K_ARGUMENTS k_compact {
    k_address marks, rows, cols, to_rows, to_cols, to_positions;
    k_int count;
};

/* Writes the sum (c64) of each K_STRETCH values, so that no thread has to walk a long run. */
enum { K_STRETCH = 512 };
struct K_ARGUMENTS k_sum_stretches {
    k_address sums, values;
    k_int count, type;
};

/* Sums each run of values, given its 32-bit start. A run of one keeps its bits. */
struct K_ARGUMENTS k_sum_runs {
    k_address to, values, starts, stretches;
    k_int runs, count, type;
};

/* Writes slices + 1 sizes (64-bit): K_SLICE times each slice's longest row, and then 0. */
struct K_ARGUMENTS k_measure_slices {
    k_address sizes;
    struct k_indices offsets;
    k_int rows, slices;
};

/* Lays CSR out as zero-based 32-bit Sliced-ELL. to_map gets each entry's source position, through
 * map if there is one. */
struct K_ARGUMENTS k_fill_slices {
    k_address starts, to_indices, to_map;
    struct k_indices offsets, indices, map;
    k_int rows, slices, base;
};

#endif
