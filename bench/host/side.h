/* One library's side of the comparison on the CPU. compare.py makes the problems, and times. */
#ifndef BENCH_SIDE_H
#define BENCH_SIDE_H

enum operation { PRODUCT, TRANSPOSED_PRODUCT, SQUARE, TRANSPOSE, SOLVE, TRANSPOSED_SOLVE, CG };

#define CG_TOLERANCE 1e-8

/* A is square sorted CSR, and for a solve its lower triangle. `in` and `out` have `width` columns.
 */
struct problem {
    int operation, size, nnz, width, row_major, threads;
    int *offsets, *columns;
    double *values, *in, *out;
};

#ifdef __cplusplus
extern "C" {
#endif

/* The problem stays until `finish`, which sets `out` to a sparse result times `in`. */
void *prepare(const struct problem *problem);
void run(void *state, int repeats);
void finish(void *state);

#ifdef __cplusplus
}
#endif

#endif
