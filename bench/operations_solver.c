/* The conjugate-gradient example, from host arrays to a host result, beside the same in direct
 * calls. */
#include "../examples/cg/cg.h"
#include "operations.h"

enum { ITERATIONS = 10 };
enum { X, R, P, Q, Z, T, VECTORS };

static struct system system_of(const struct bench *b) {
    return (struct system){b->n, b->m->offsets, b->m->columns, b->m->values, b->m->values,
                           0,    ITERATIONS};
}

struct solver {
    cusparseHandle_t sparse;
    cublasHandle_t dense;
    void *memory[VECTORS + 7];
    cusparseDnVecDescr_t v[VECTORS];
    cusparseSpMatDescr_t a, l;
    cusparseSpSVDescr_t forward, backward;
};

#define MULTIPLY                                                                                   \
    s->sparse, PLAIN, &one, s->a, s->v[P], &zero, s->v[Q], CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT
#define FORWARD                                                                                    \
    s->sparse, PLAIN, &one, s->l, s->v[R], s->v[T], CUDA_R_64F, CUSPARSE_SPSV_ALG_DEFAULT,         \
        s->forward
#define BACKWARD                                                                                   \
    s->sparse, CUSPARSE_OPERATION_TRANSPOSE, &one, s->l, s->v[T], s->v[Z], CUDA_R_64F,             \
        CUSPARSE_SPSV_ALG_DEFAULT, s->backward

static void *uploaded(const void *from, size_t bytes) {
    void *to = device_memory(bytes);
    MUST(cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice));
    return to;
}

static void set_up(struct solver *s, const struct bench *b) {
    size_t n = (size_t)b->n;
    MUST(cusparseCreate(&s->sparse));
    MUST(cublasCreate(&s->dense));
    for (size_t i = 0; i < VECTORS; i++) {
        s->memory[i] = i == R ? uploaded(b->m->values, 8 * n) : device_memory(8 * n);
        MUST(i == R ? cudaSuccess : cudaMemset(s->memory[i], 0, 8 * n));
        MUST(cusparseCreateDnVec(&s->v[i], b->n, s->memory[i], CUDA_R_64F));
    }
    void **more = s->memory + VECTORS;
    more[0] = uploaded(b->m->offsets, 4 * (n + 1));
    more[1] = uploaded(b->m->columns, 4 * (size_t)b->nnz);
    more[2] = uploaded(b->m->values, 8 * (size_t)b->nnz);
    more[3] = factor_directly(b, true);
    for (size_t i = 0; i < 2; i++)
        MUST(cusparseCreateCsr(i ? &s->l : &s->a, b->n, b->n, b->nnz, more[0], more[1], more[2 + i],
                               CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                               CUDA_R_64F));
    size_t bytes = 0;
    MUST(cusparseSpMV_bufferSize(MULTIPLY, &bytes));
    more[4] = device_memory(bytes);
    MUST(cusparseSpSV_createDescr(&s->forward));
    MUST(cusparseSpSV_bufferSize(FORWARD, &bytes));
    MUST(cusparseSpSV_analysis(FORWARD, more[5] = device_memory(bytes)));
    MUST(cusparseSpSV_createDescr(&s->backward));
    MUST(cusparseSpSV_bufferSize(BACKWARD, &bytes));
    MUST(cusparseSpSV_analysis(BACKWARD, more[6] = device_memory(bytes)));
}

static void iterate(const struct solver *s, int n) {
    void *const *v = s->memory;
    double rho = 1;
    double curvature;
    double norm;
    for (int i = 0; i < ITERATIONS; i++) {
        double last_rho = rho;
        MUST(cublasDnrm2(s->dense, n, v[R], 1, &norm));
        MUST(cusparseSpSV_solve(FORWARD));
        MUST(cusparseSpSV_solve(BACKWARD));
        MUST(cublasDdot(s->dense, n, v[R], 1, v[Z], 1, &rho));
        MUST(cublasDscal(s->dense, n, &(double){rho / last_rho}, v[P], 1));
        MUST(cublasDaxpy(s->dense, n, &one, v[Z], 1, v[P], 1));
        MUST(cusparseSpMV(MULTIPLY, v[VECTORS + 4]));
        MUST(cublasDdot(s->dense, n, v[P], 1, v[Q], 1, &curvature));
        MUST(cublasDaxpy(s->dense, n, &(double){rho / curvature}, v[P], 1, v[X], 1));
        MUST(cublasDaxpy(s->dense, n, &(double){-rho / curvature}, v[Q], 1, v[R], 1));
    }
}

static int solve_directly(const struct bench *b, double *x) {
    struct solver s;
    set_up(&s, b);
    iterate(&s, b->n);
    MUST(cudaMemcpy(x, s.memory[X], 8 * (size_t)b->n, cudaMemcpyDeviceToHost));
    for (size_t i = 0; i < COUNT(s.memory); i++)
        cudaFree(s.memory[i]);
    for (size_t i = 0; i < VECTORS; i++)
        cusparseDestroyDnVec(s.v[i]);
    cusparseSpSV_destroyDescr(s.forward);
    cusparseSpSV_destroyDescr(s.backward);
    cusparseDestroySpMat(s.a);
    cusparseDestroySpMat(s.l);
    cusparseDestroy(s.sparse);
    return (int)cublasDestroy(s.dense);
}

static bool solve_by_example(const struct bench *b) {
    csl_context *context;
    bool failed = csl_context_create(NULL, &context) ||
                  solve(context, b->descriptor, b->operand) != ITERATIONS;
    csl_release(context);
    return failed;
}

PAIR(solver, solve_directly(b, b->workspace), solve_by_example(b))

void compare_solver(struct bench *b) {
    struct system system = system_of(b);
    double *direct = b->workspace = allocate((size_t)b->n, sizeof(double));
    double *ours = b->operand = allocate((size_t)b->n, sizeof(double));
    b->descriptor = &system;
    COMPARE("conjugate gradients, set-up and 10 iterations", solver);
    for (int i = 0; i < b->n; i++)
        if (!(ours[i] - direct[i] < 1e-9 && direct[i] - ours[i] < 1e-9))
            errx(1, "the two solvers disagree in row %d", i);
    free(direct);
    free(ours);
    b->descriptor = NULL;
}
