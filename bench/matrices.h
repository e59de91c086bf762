/* The benchmark's matrices, as sorted 32-bit CSR on the host. */
#ifndef BENCH_MATRICES_H
#define BENCH_MATRICES_H

#include <stddef.h>
#include <stdint.h>

struct matrix {
    const char *name;
    int rows, cols, nnz;
    int *offsets, *columns;
    double *values;
};

/* The headline's six, more that the kernels were tuned on, and then some that they were not. */
enum {
    GRID_64,
    GRID_512,
    GRID_2048,
    GRID_3D,
    POWER_LAW,
    UNIFORM,
    BASELINES,
    UNSEEN = 15,
    TINY = 21,
    MATRICES
};

/* Made on first use, and kept. */
const struct matrix *matrix_at(size_t which);

struct matrix transposed(const struct matrix *m);
void free_matrix(const struct matrix *m);

/* From 0 up to 1, the same on every run. */
double random_unit(void);

#endif
