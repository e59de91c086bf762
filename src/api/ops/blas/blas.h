/* The inside of a cuBLAS context. */
#ifndef CSL_API_BLAS_H
#define CSL_API_BLAS_H

#include "api/core/scalar.h"

#include <csl/blas.h>

struct csl_blas {
    struct csl_object object;
    csl_context *context;
    csl_library *library;
    void *handle;
    bool owns_handle;
};

/* The handle, set up for one call. The caller's pointer mode comes back when it goes
 * out of scope. */
struct csl_blas_call {
    csl_blas *changed;
    int callers_mode;
};

csl_status csl_blas_prepare(struct csl_blas_call *call, csl_blas *blas, bool device_scalars);
void csl_blas_restore(struct csl_blas_call *call);

#define CSL_BLAS_PREPARE(blas, device_scalars)                                                     \
    __attribute__((cleanup(csl_blas_restore))) struct csl_blas_call prepared = {0};                \
    CSL_TRY(csl_blas_prepare(&prepared, blas, device_scalars))

#define CSL_BLAS_ENTER(blas, manner)                                                               \
    CSL_NOT_NULL(blas);                                                                            \
    CSL_ENTER((blas)->context, manner)

/* The id of the S, D, C or Z form of a function, by type. */
#define CSL_BY_TYPE(type, s, d, c, z)                                                              \
    ((const unsigned[]){CSL_ID_##s, CSL_ID_##d, CSL_ID_##c, CSL_ID_##z}[(type)-CSL_F32])

/* Calls the form of cublas?<name> for a type. */
#define CSL_BLAS(blas, type, name, ...)                                                            \
    CSL_CALL_LIKE((blas)->library, cublasD##name,                                                  \
                  CSL_BY_TYPE(type, cublasS##name, cublasD##name, cublasC##name, cublasZ##name),   \
                  (blas)->handle, __VA_ARGS__)

#endif
