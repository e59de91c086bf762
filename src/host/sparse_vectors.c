/* Operations between a sparse and a dense vector. */
#include "host/descriptors.h"

/* On the values of X, and the elements of Y at X's indices. */
static struct vector_job job_for(enum vector_operation operation, const struct sparse *X,
                                 const struct dense *Y) {
    k_int size = size_of(X->a.type);
    return (struct vector_job){
        operation, X->a.type, X->a.count, .x = {X->a.values, size},
        .y = {Y->values.at - (k_address)(X->a.base * size), size, X->a.indices}};
}

static int axpby(void *handle, const void *alpha, void *X, const void *beta, void *Y) {
    const struct dense *y = Y;
    struct vector_job adding = job_for(AXPY, X, Y);
    adding.alpha = csl_host_scalar(handle, alpha, compute_type(adding.type));
    const struct vector_job scaling = {
        BLEND, adding.type, y->rows, .x = {y->values.at, y->values.row_step},
        .alpha = csl_host_scalar(handle, beta, compute_type(adding.type))};
    QUEUE(handle, csl_host_on_vectors, scaling);
    return QUEUE(handle, csl_host_on_vectors, adding);
}

static int scatter(void *handle, void *X, void *Y) {
    const struct vector_job job = job_for(COPY, X, Y);
    return QUEUE(handle, csl_host_on_vectors, job);
}

static int gather(void *handle, void *Y, void *X) {
    struct vector_job job = job_for(COPY, X, Y);
    struct vector values = job.x;
    job.x = job.y;
    job.y = values;
    return QUEUE(handle, csl_host_on_vectors, job);
}

static int rot(void *handle, const void *c, const void *s, void *X, void *Y) {
    struct vector_job job = job_for(ROTATE, X, Y);
    job.alpha = csl_host_scalar(handle, c, compute_type(job.type));
    job.beta = csl_host_scalar(handle, s, compute_type(job.type));
    return QUEUE(handle, csl_host_on_vectors, job);
}

static int dot(void *handle, int op, void *X, void *Y, void *result, int type, void *workspace) {
    return csl_host_reduce(
        handle, job_for(op == NV_CUSPARSE_OPERATION_NON_TRANSPOSE ? DOT : CONJUGATE_DOT, X, Y),
        result);
}

const struct csl_provided csl_host_sparse_vectors[] = {
    PROVIDES(cusparseAxpby, axpby),
    PROVIDES(cusparseScatter, scatter),
    PROVIDES(cusparseGather, gather),
    PROVIDES(cusparseRot, rot),
    SUCCEEDS(cusparseSpVV_bufferSize),
    PROVIDES(cusparseSpVV, dot),
    {0},
};
