/* One product of the benchmark: its operands, its check, and cuSPARSE's ways to do it. */
#ifndef BENCH_PRODUCT_H
#define BENCH_PRODUCT_H

#include "device.h"

/* A matrix on the GPU, in the forms that cuSPARSE may do best with. */
struct forms {
    const struct matrix *m; /* op(A) */
    csl_op op;
    csl_spmat *A;
    csl_spmat *rows, *sliced; /* op(A) as CSR, and as Sliced-ELL unless that is mostly padding */
    double *u, *product_of_u; /* each column of B is a multiple of u */
};

/* It takes over the reference to A, which is m under op. */
struct forms make_forms(const struct matrix *m, csl_op op, csl_spmat *A);
void free_forms(const struct forms *forms);

/* A batch has n columns in each of its matrices, which lie side by side in column-major order. */
struct product {
    const struct forms *forms;
    csl_type type;
    int n, batch;
    csl_dnmat *B, *C;
    csl_dnvec *x, *y; /* NULL unless it is an SpMV */
};

struct product make_product(const struct forms *forms, int n, csl_order order, int batch);
void free_product(const struct product *p);

/* Ends the program unless `way` writes the right C. */
void check(const struct product *p, timed *way, void *data);

struct direct {
    const struct product *product;
    csl_spmat *A;
    csl_op op;
    int algorithm; /* cuSPARSE's number */
    bool preprocess;
    cusparseSpMatDescr_t a;
    void *b, *c, *workspace;
    void *op_descriptor, *op_plan; /* of SpMVOp */
};

/* Fills in the descriptors and the workspace. False if cuSPARSE refuses. */
bool open_direct(struct direct *d);
bool open_spmv_op(struct direct *d);
void call_direct(void *direct);
void close_direct(const struct direct *d);

/* The fastest of every algorithm, preprocessed or not, on each form. */
struct direct open_best(const struct product *p);

#endif
