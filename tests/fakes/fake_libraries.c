/* cuSPARSE, cuBLAS and NVRTC: objects, and the two calls whose output our kernels go on to read. */
#include "abi/abi.h"
#include "fake_cuda.h"

#include <stdlib.h>
#include <string.h>

enum { INTERNAL_ERROR = 7 };

struct handle {
    void *stream;
    int mode, math;
};

#define CREATES(name)                                                                              \
    int name(void **object) {                                                                      \
        STEP(INTERNAL_ERROR);                                                                      \
        *object = fake_new(sizeof(struct handle));                                                 \
        return 0;                                                                                  \
    }
#define DESTROYS(name)                                                                             \
    int name(void *object) {                                                                       \
        return fake_delete(object);                                                                \
    }
#define STALLS(name)                                                                               \
    int name(void *object) {                                                                       \
        fake.stalls++;                                                                             \
        return fake_delete(object);                                                                \
    }
#define PAIR(create, destroy) CREATES(create) DESTROYS(destroy)
#define PROPERTY(setter, getter, type, field)                                                      \
    int setter(struct handle *handle, type value) {                                                \
        fake.cublas_moves += strcmp(#setter, "cublasSetStream_v2") == 0;                           \
        handle->field = value;                                                                     \
        return 0;                                                                                  \
    }                                                                                              \
    int getter(const struct handle *handle, __typeof__(type) *value) {                             \
        STEP(INTERNAL_ERROR);                                                                      \
        *value = handle->field;                                                                    \
        return 0;                                                                                  \
    }

/* clang-format off */
PAIR(cusparseCreate, cusparseDestroy)
CREATES(cublasCreate_v2)
STALLS(cublasDestroy_v2)
PAIR(cusparseCreateDnVec, cusparseDestroyDnVec)
PAIR(cusparseCreateDnMat, cusparseDestroyDnMat)
PAIR(cusparseCreateSpVec, cusparseDestroySpVec)
PAIR(cusparseCreateCsr, cusparseDestroySpMat)
CREATES(cusparseCreateCsc)
CREATES(cusparseCreateCoo)
CREATES(cusparseCreateBsr)
CREATES(cusparseCreateBlockedEll)
CREATES(cusparseCreateSlicedEll)
PAIR(cusparseSpSV_createDescr, cusparseSpSV_destroyDescr)
PAIR(cusparseSpSM_createDescr, cusparseSpSM_destroyDescr)
PAIR(cusparseSpGEMM_createDescr, cusparseSpGEMM_destroyDescr)
PAIR(cusparseCreateMatDescr, cusparseDestroyMatDescr)
CREATES(cusparseCreateCsric02Info)
STALLS(cusparseDestroyCsric02Info)
PAIR(cusparseCreateCsrilu02Info, cusparseDestroyCsrilu02Info)
PAIR(cusparseCreateBsrsm2Info, cusparseDestroyBsrsm2Info)
DESTROYS(cusparseSpMMOp_destroyPlan)
CREATES(nvrtcCreateProgram)
PROPERTY(cusparseSetStream, cusparseGetStream, void *, stream)
PROPERTY(cusparseSetPointerMode, cusparseGetPointerMode, int, mode)
PROPERTY(cublasSetStream_v2, cublasGetStream_v2, void *, stream)
PROPERTY(cublasSetMathMode, cublasGetMathMode, int, math)
PROPERTY(cublasSetPointerMode_v2, cublasGetPointerMode_v2, int, mode)
/* clang-format on */

int cusparseSpMMOp_createPlan(void *handle, void **plan) {
    STEP(INTERNAL_ERROR);
    *plan = fake_new(1);
    return 0;
}

int nvrtcDestroyProgram(void **program) {
    return fake_delete(*program);
}

int nvrtcVersion(int *major, int *minor) {
    *major = 13;
    *minor = 0;
    return 0;
}

static int part_of(int version, int which) {
    const int parts[] = {CSL_VERSION_MAJOR(version), CSL_VERSION_MINOR(version),
                         CSL_VERSION_PATCH(version)};
    return parts[which];
}

int cusparseGetProperty(int which, int *value) {
    *value = part_of(fake.cusparse_version, which);
    return 0;
}

int cublasGetProperty(int which, int *value) {
    *value = part_of(CSL_VERSION(13, 1, 0), which);
    return 0;
}

int cusparseSpMatGetSize(void *matrix, int64_t *rows, int64_t *cols, int64_t *nnz) {
    STEP(INTERNAL_ERROR);
    *nnz = 0;
    return 0;
}

int cusparseSpGEMM_compute(void *handle, int op_a, int op_b, void *alpha, void *a, void *b,
                           void *beta, void *c, int type, int algorithm) {
    fake.spgemm_algorithm = algorithm;
    return fake_step(__func__, INTERNAL_ERROR);
}

struct entry {
    int row, col, position;
};

static int in_order(const void *one, const void *other) {
    const struct entry *a = one;
    const struct entry *b = other;
    return a->row != b->row ? a->row - b->row : a->col - b->col;
}

int cusparseXcoosortByRow(struct handle *handle, int m, int n, int nnz, int *rows, int *cols,
                          int *positions) {
    STEP(INTERNAL_ERROR);
    fake_drain(handle->stream);
    struct entry *entries = fake_new(sizeof *entries * (size_t)nnz);
    for (int k = 0; k < nnz; k++)
        entries[k] = (struct entry){rows[k], cols[k], positions[k]};
    qsort(entries, (size_t)nnz, sizeof *entries, in_order);
    for (int k = 0; k < nnz; k++) {
        rows[k] = entries[k].row;
        cols[k] = entries[k].col;
        positions[k] = entries[k].position;
    }
    return fake_delete(entries);
}

int cusparseSpMV(void) {
    return fake.refuses_products ? NV_CUSPARSE_STATUS_NOT_SUPPORTED
                                 : fake_step(__func__, INTERNAL_ERROR);
}

int cusparseSpMM(void) {
    return fake.refuses_products ? NV_CUSPARSE_STATUS_NOT_SUPPORTED
                                 : fake_step(__func__, INTERNAL_ERROR);
}

/* It fails where a real one would refuse, or where a tile of some size could span 32 rows. */
int cusparseCsr2cscEx2(struct handle *handle, int m, int n, int nnz, const char *values,
                       const int *offsets, const int *cols, char *to_values, int *to_offsets,
                       int *to_rows, int type) {
    STEP(INTERNAL_ERROR);
    static const size_t sizes[] = {
        [NV_CUDA_R_32F] = 4, [NV_CUDA_R_64F] = 8, [NV_CUDA_C_32F] = 8, [NV_CUDA_C_64F] = 16};
    fake_drain(handle->stream);
    if (nnz > (long)m * n || offsets[m] != nnz || m >= 32)
        return INTERNAL_ERROR;
    size_t size = sizes[type];
    memset(to_offsets, 0, sizeof *to_offsets * ((size_t)n + 1));
    for (int k = 0; k < nnz; k++)
        to_offsets[cols[k]]++;
    for (int col = 0; col < n; col++)
        to_offsets[col + 1] += to_offsets[col];
    for (int row = m - 1; row >= 0; row--) {
        for (int k = offsets[row + 1] - 1; k >= offsets[row]; k--) {
            int to = --to_offsets[cols[k]];
            memcpy(to_values + (size_t)to * size, values + (size_t)k * size, size);
            to_rows[to] = row;
        }
    }
    return 0;
}
