/* Every other operation, beside the direct calls that do the same. */
#ifndef BENCH_OPERATIONS_H
#define BENCH_OPERATIONS_H

#include "device.h"

/* A grid and operands to go with it, all f64. Those named *_d are the direct calls' descriptors. */
struct bench {
    const struct matrix *m;
    int n, nnz;
    csl_spmat *A;
    csl_dnvec *x, *y, *z;
    csl_dnmat *B, *C; /* n x 8, column-major */
    double *xs, *ys, *zs;
    cusparseSpMatDescr_t a_d;
    cusparseDnVecDescr_t x_d, y_d;
    cusparseDnMatDescr_t b_d, c_d;

    /* For whichever operation is being timed. */
    csl_plan *plan;
    void *operand, *descriptor, *workspace;
};

extern const double one, zero;

/* Each prints one row of the table. */
void print_row(const char *name, const struct bench *b, const double times[2]);
void compare(const char *name, struct bench *b, timed *direct, timed *ours);

/* Defines name_direct and name_ours, each one expression in the struct bench *b. */
#define PAIR(name, direct, ours)                                                                   \
    static void name##_direct(void *data) {                                                        \
        struct bench *b = data;                                                                    \
        MUST(direct);                                                                              \
    }                                                                                              \
    static void name##_ours(void *data) {                                                          \
        struct bench *b = data;                                                                    \
        MUST(ours);                                                                                \
    }
#define COMPARE(title, name) compare(title, b, name##_direct, name##_ours)

#define PLAIN CUSPARSE_OPERATION_NON_TRANSPOSE

void compare_steps(void);
void compare_repeated(struct bench *b);
void compare_making(struct bench *b);
void compare_transposing(struct bench *b); /* needs only the matrix */
void compare_solver(struct bench *b);

/* IC(0) or ILU(0) of the grid by direct calls, into a new array of values. */
double *factor_directly(const struct bench *b, bool cholesky);

#endif
