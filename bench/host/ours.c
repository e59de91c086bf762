/* The host device, on borrowed memory with the default options. */
#include "../timing.h"
#include "side.h"
#include <csl/csl.h>

struct state {
    struct problem p;
    csl_context *host;
    csl_spmat *A, *result;
    csl_dnvec *x, *y;
    csl_plan *plan;
};

static void with_openmp(void *threads, int count, void (*task)(void *job, int i), void *job) {
    (void)threads;
#ifdef _OPENMP
#pragma omp parallel for num_threads(*(int *)threads)
#endif
    for (int i = 0; i < count; i++)
        task(job, i);
}

static csl_buffer *borrowed(csl_context *host, csl_array array) {
    csl_buffer *buffer;
    MUST(csl_buffer_borrow(host, array.data, array.type, array.count, NULL, &buffer));
    return buffer;
}

static csl_spmat *matrix_of(csl_context *host, const struct problem *p) {
    const csl_spmat_fields f = {CSL_CSR,
                                p->size,
                                p->size,
                                p->nnz,
                                .offsets = borrowed(host, CSL_ARRAY(p->offsets, p->size + 1)),
                                .indices = borrowed(host, CSL_ARRAY(p->columns, p->nnz)),
                                .values = borrowed(host, CSL_ARRAY(p->values, p->nnz))};
    csl_spmat *A;
    MUST(csl_spmat_create(host, &f, &A));
    csl_release(f.offsets);
    csl_release(f.indices);
    csl_release(f.values);
    return A;
}

static csl_dnvec *vector_of(const struct state *s, double *values) {
    csl_buffer *buffer = borrowed(s->host, CSL_ARRAY(values, (int64_t)s->p.size * s->p.width));
    csl_dnvec *vector;
    MUST(csl_dnvec_create(s->host, s->p.size, buffer, &vector));
    csl_release(buffer);
    return vector;
}

static void plan_spmm(struct state *s, const csl_product_options *options) {
    csl_dnmat_fields f = {s->p.size, s->p.width, s->p.row_major ? CSL_ROW_MAJOR : CSL_COLUMN_MAJOR};
    csl_dnmat *dense[2];
    for (int i = 0; i < 2; i++) {
        f.values = csl_dnvec_values(i ? s->y : s->x);
        MUST(csl_dnmat_create(s->host, &f, &dense[i]));
    }
    MUST(csl_spmm_plan(s->host, s->A, dense[0], dense[1], options, &s->plan));
    csl_release(dense[0]);
    csl_release(dense[1]);
}

void *prepare(const struct problem *p) {
    struct state *s = allocate(1, sizeof *s);
    s->p = *p;
    const csl_parallel parallel = {with_openmp, &s->p.threads};
    MUST(csl_context_create(
        &(csl_context_options){CSL_DEVICE_HOST, .parallel = p->threads > 1 ? &parallel : NULL},
        &s->host));
    s->A = matrix_of(s->host, p);
    s->x = vector_of(s, p->in);
    s->y = vector_of(s, p->out);
    bool transposed = p->operation == TRANSPOSED_PRODUCT || p->operation == TRANSPOSED_SOLVE;
    const csl_product_options options = {transposed ? CSL_OP_TRANSPOSE : CSL_OP_NONE};
    if (p->width > 1)
        plan_spmm(s, &options);
    else if (p->operation <= TRANSPOSED_PRODUCT)
        MUST(csl_spmv_plan(s->host, s->A, s->x, s->y, &options, &s->plan));
    else if (p->operation == SOLVE || p->operation == TRANSPOSED_SOLVE)
        MUST(
            csl_spsv_plan(s->host, s->A, s->x, s->y, &(csl_solve_options){options.op_a}, &s->plan));
    return s;
}

/* The whole solve, with Jacobi's preconditioner: it makes the matrix, the plan and the vectors. */
static void conjugate_gradients(const struct state *s) {
    const csl_scalar one = csl_real(1);
    csl_spmat *A = matrix_of(s->host, &s->p);
    csl_dnvec *r;
    csl_dnvec *p;
    csl_dnvec *q;
    csl_dnvec *jacobi;
    csl_plan *plan;
    csl_blas *blas;
    MUST(csl_blas_create(s->host, NULL, &blas) || csl_spmat_diagonal(s->host, A, &jacobi) ||
         csl_dnvec_from_host(s->host, CSL_ARRAY(s->p.in, s->p.size), &r) ||
         csl_dnvec_zeros(s->host, CSL_F64, s->p.size, &p) ||
         csl_dnvec_zeros(s->host, CSL_F64, s->p.size, &q) ||
         csl_buffer_zero(s->host, csl_dnvec_values(s->y)) ||
         csl_spmv_plan(s->host, A, p, q, NULL, &plan));
    double *diagonal = csl_buffer_raw(csl_dnvec_values(jacobi));
    for (int i = 0; i < s->p.size; i++)
        diagonal[i] = 1 / diagonal[i];
    csl_scalar norm;
    csl_scalar rho = one;
    MUST(csl_blas_nrm2(blas, r, &norm, NULL));
    for (double enough = CG_TOLERANCE * norm.real; norm.real > enough;) {
        double last_rho = rho.real;
        csl_scalar curvature;
        MUST(csl_blas_multiply(blas, r, jacobi, q, NULL) ||
             csl_blas_dot(blas, CSL_OP_NONE, r, q, &rho, NULL) ||
             csl_blas_axpy(blas, csl_real(rho.real / last_rho), p, q, NULL));
        csl_dnvec *next = q;
        q = p;
        p = next;
        MUST(csl_spmv_run(plan, one, p, csl_real(0), q) ||
             csl_blas_dot(blas, CSL_OP_NONE, p, q, &curvature, NULL) ||
             csl_blas_axpy(blas, csl_real(rho.real / curvature.real), p, s->y, NULL) ||
             csl_blas_axpy(blas, csl_real(-rho.real / curvature.real), q, r, NULL) ||
             csl_blas_nrm2(blas, r, &norm, NULL));
    }
    void *objects[] = {A, r, p, q, jacobi, plan, blas};
    for (size_t i = 0; i < COUNT(objects); i++)
        csl_release(objects[i]);
}

static csl_status run_once(struct state *s) {
    const csl_scalar one = csl_real(1);
    csl_release(s->result);
    switch (s->p.operation) {
    case SQUARE: return csl_spgemm(s->host, one, s->A, s->A, NULL, &s->result);
    case TRANSPOSE: return csl_spmat_transpose(s->host, s->A, CSL_OP_TRANSPOSE, &s->result);
    case SOLVE:
    case TRANSPOSED_SOLVE: return csl_spsv_run(s->plan, one, NULL, NULL);
    case CG: conjugate_gradients(s); return CSL_OK;
    default:
        return s->p.width > 1 ? csl_spmm_run(s->plan, one, NULL, csl_real(0), NULL)
                              : csl_spmv_run(s->plan, one, NULL, csl_real(0), NULL);
    }
}

void run(void *state, int repeats) {
    while (repeats--)
        MUST(run_once(state));
}

void finish(void *state) {
    struct state *s = state;
    if (s->result)
        MUST(csl_spmv(s->host, csl_real(1), s->result, s->x, csl_real(0), s->y, NULL));
    void *objects[] = {s->A, s->result, s->x, s->y, s->plan, s->host};
    for (size_t i = 0; i < COUNT(objects); i++)
        csl_release(objects[i]);
    free(s);
}
