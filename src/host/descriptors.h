/* Handles and descriptors. They hold what our kernels take. */
#ifndef CSL_HOST_DESCRIPTORS_H
#define CSL_HOST_DESCRIPTORS_H

#include "host/arithmetic.h"
#include "host/functions.h"

/* Of cuSPARSE and of cuBLAS, whose pointer modes have the same numbers. */
struct handle {
    void *stream;
    int pointer_mode;
};

int csl_host_create_handle(void **handle);
int csl_host_destroy(void *object);
int csl_host_set_stream(void *handle, void *stream);
int csl_host_get_stream(void *handle, void **stream);
int csl_host_set_pointer_mode(void *handle, int mode);
int csl_host_get_pointer_mode(void *handle, int *mode);

static inline void *stream_of(const void *handle) {
    return ((const struct handle *)handle)->stream;
}

static inline bool has_device_scalars(const void *handle) {
    return ((const struct handle *)handle)->pointer_mode == NV_CUSPARSE_POINTER_MODE_DEVICE;
}

#define QUEUE(handle, run, job) csl_host_queue(stream_of(handle), run, &(job), sizeof(job))

/* Queues a job that gives a number, and waits if that is to go to the host (vectors.c). */
int csl_host_reduce(const void *handle, struct vector_job job, void *result);

/* One on the host is read now, and one on the device when the work is done. */
struct k_scalar csl_host_scalar(const void *handle, const void *pointer, int type);

/* The K_ number of a cudaDataType. */
int csl_host_type(int nv_type);

/* A dense vector is a matrix of one column, and a sparse one a matrix of one row. */
struct dense {
    struct k_dense values;
    k_int rows, cols, batch;
};

struct sparse {
    struct k_rows a; /* the offsets of COO are its row indices */
    k_int cols;
    bool upper, unit;
};

static inline struct k_dense dense_under(int op, const struct dense *dense) {
    struct k_dense values = dense->values;
    if (op != NV_CUSPARSE_OPERATION_NON_TRANSPOSE) {
        values.row_step = dense->values.col_step;
        values.col_step = dense->values.row_step;
    }
    return values;
}

/* Zero-based 32-bit CSR, as the older functions take it. */
static inline struct k_rows narrow_rows(int rows, int nnz, int type, const void *values,
                                        const void *offsets, const void *indices) {
    return (struct k_rows){.offsets = {(uintptr_t)offsets},
                           .indices = {(uintptr_t)indices},
                           .values = (uintptr_t)values,
                           .rows = rows,
                           .count = nnz,
                           .type = type};
}

#endif
