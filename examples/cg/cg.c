#include "cg.h"

struct solver {
    csl_context *context;
    csl_blas *blas;
    csl_spmat *A, *L;
    csl_dnvec *x, *r, *p, *q, *z, *t;
    csl_plan *multiply, *forward, *backward; /* q = A p;  L t = r;  L' z = t */
};

static bool set_up(struct solver *s, const struct system *system) {
    int n = system->size;
    int nnz = system->offsets[n];
    const csl_solve_options transposed = {.op_a = CSL_OP_TRANSPOSE};
    bool failed =
        csl_blas_create(s->context, NULL, &s->blas) ||
        csl_csr_from_host(s->context, n, n, CSL_ARRAY(system->offsets, n + 1),
                          CSL_ARRAY(system->columns, nnz), CSL_ARRAY(system->values, nnz), &s->A) ||
        csl_ic0(s->context, s->A, &s->L) ||
        csl_dnvec_from_host(s->context, CSL_ARRAY(system->b, n), &s->r);
    csl_dnvec **zeroed[] = {&s->x, &s->p, &s->q, &s->z, &s->t};
    for (int i = 0; i < 5 && !failed; i++)
        failed = csl_dnvec_zeros(s->context, CSL_F64, n, zeroed[i]);
    return !(failed || csl_spmv_plan(s->context, s->A, s->p, s->q, NULL, &s->multiply) ||
             csl_spsv_plan(s->context, s->L, s->r, s->t, NULL, &s->forward) ||
             csl_spsv_plan(s->context, s->L, s->t, s->z, &transposed, &s->backward));
}

static int iterate(const struct solver *s, const struct system *system) {
    const csl_scalar one = csl_real(1);
    csl_scalar rho = one;
    csl_scalar curvature = one;
    csl_scalar norm = one;
    for (int iteration = 0;; iteration++) {
        if (csl_blas_nrm2(s->blas, s->r, &norm, NULL))
            return -1;
        if (norm.real <= system->tolerance || iteration == system->most_iterations)
            return iteration;
        double last_rho = rho.real;
        if (csl_spsv_run(s->forward, one, NULL, NULL) ||
            csl_spsv_run(s->backward, one, NULL, NULL) ||
            csl_blas_dot(s->blas, CSL_OP_NONE, s->r, s->z, &rho, NULL) ||
            csl_blas_scal(s->blas, csl_real(rho.real / last_rho), s->p, NULL) ||
            csl_blas_axpy(s->blas, one, s->z, s->p, NULL) ||
            csl_spmv_run(s->multiply, one, NULL, csl_real(0), NULL) ||
            csl_blas_dot(s->blas, CSL_OP_NONE, s->p, s->q, &curvature, NULL) ||
            csl_blas_axpy(s->blas, csl_real(rho.real / curvature.real), s->p, s->x, NULL) ||
            csl_blas_axpy(s->blas, csl_real(-rho.real / curvature.real), s->q, s->r, NULL))
            return -1;
    }
}

int solve(csl_context *context, const struct system *system, double *x) {
    struct solver s = {context};
    int iterations = set_up(&s, system) ? iterate(&s, system) : -1;
    if (iterations >= 0 && csl_dnvec_to_host(s.context, s.x, CSL_ARRAY(x, system->size)))
        iterations = -1;
    void *objects[] = {s.blas, s.A, s.L, s.x,        s.r,       s.p,
                       s.q,    s.z, s.t, s.multiply, s.forward, s.backward};
    for (size_t i = 0; i < sizeof objects / sizeof *objects; i++)
        csl_release(objects[i]);
    return iterations;
}
