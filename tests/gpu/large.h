/* Matrices that are too large for the dense reference, as CSR on the host. */
#ifndef TESTS_GPU_LARGE_H
#define TESTS_GPU_LARGE_H

#include "gpu/operands.h"

struct csr {
    int64_t rows, cols, nnz;
    number *offsets, *columns, *values;
};

enum pattern {
    BAND,      /* each row has the same columns as the one before, moved by one */
    SCATTERED, /* random columns */
    SKEWED     /* the same, and every thousandth row is long */
};

/* About `width` sorted entries in a row. */
struct csr random_csr(csl_type type, enum pattern pattern, int64_t rows, int64_t cols,
                      int64_t width);
csl_spmat *put_csr(struct csr m, csl_type type, csl_type index_type);

/* Up to some thousands of rows, in any pattern and width. */
struct csr random_large(csl_type type, bool square);

/* A few columns, and half of all the entries as repeats in one row. */
struct csr random_overlong(csl_type type);

/* As CSR, CSC or COO, with any index type and base, and each array at an offset of its own. */
csl_spmat *put_large(struct csr m, csl_type type, csl_format format);

/* Reads CSR, CSC or COO, whose entries must be in order. */
struct csr get_large(csl_spmat *matrix);

/* Mostly off a 16-byte boundary, by its start or its ld. */
struct dense_layout skewed_layout(csl_type type);

/* Each entry's row. */
int64_t *csr_rows(struct csr m);
struct csr csr_op(struct csr m, csl_op op);

/* alpha op(A) B + beta C */
struct host csr_product(number alpha, struct csr a, csl_op op, struct host b, number beta,
                        struct host c);

#endif
