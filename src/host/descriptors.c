#include "host/descriptors.h"
#include <stdlib.h>
#include <string.h>

int csl_host_succeed(void) {
    return 0;
}

static int create(void **object, const void *contents, size_t size) {
    void *made = malloc(size);
    if (!made)
        return NV_CUSPARSE_STATUS_ALLOC_FAILED;
    *object = memcpy(made, contents, size);
    return 0;
}

#define CREATE(object, contents) create(object, &(contents), sizeof(contents))

int csl_host_destroy(void *object) {
    free(object);
    return 0;
}

int csl_host_create_handle(void **handle) {
    return CREATE(handle, (struct handle){0});
}

int csl_host_set_stream(void *handle, void *stream) {
    ((struct handle *)handle)->stream = stream;
    return 0;
}

int csl_host_get_stream(void *handle, void **stream) {
    *stream = stream_of(handle);
    return 0;
}

int csl_host_set_pointer_mode(void *handle, int mode) {
    ((struct handle *)handle)->pointer_mode = mode;
    return 0;
}

int csl_host_get_pointer_mode(void *handle, int *mode) {
    *mode = ((const struct handle *)handle)->pointer_mode;
    return 0;
}

struct k_scalar csl_host_scalar(const void *handle, const void *pointer, int type) {
    if (has_device_scalars(handle))
        return (struct k_scalar){(uintptr_t)pointer};
    struct element e = load((uintptr_t)pointer, 0, size_of(type), 0);
    return (struct k_scalar){0, e.low, e.high};
}

int csl_host_type(int nv_type) {
    static const unsigned char types[NV_CUDA_R_64I + 1] = {
        [NV_CUDA_R_16F] = K_F16, [NV_CUDA_R_16BF] = K_BF16, [NV_CUDA_R_32F] = K_F32,
        [NV_CUDA_R_64F] = K_F64, [NV_CUDA_C_32F] = K_C32,   [NV_CUDA_C_64F] = K_C64,
        [NV_CUDA_R_8I] = K_I8,   [NV_CUDA_R_32I] = K_I32};
    return types[nv_type];
}

static int create_matrix(void **matrix, int64_t rows, int64_t cols, int64_t ld, void *values,
                         int type, int order) {
    k_int size = size_of(csl_host_type(type));
    bool by_rows = order == NV_CUSPARSE_ORDER_ROW;
    struct dense dense = {{.at = (uintptr_t)values,
                           .row_step = by_rows ? ld * size : size,
                           .col_step = by_rows ? size : ld * size,
                           .type = csl_host_type(type)},
                          rows,
                          cols,
                          1};
    return CREATE(matrix, dense);
}

static int create_vector(void **vector, int64_t size, void *values, int type) {
    return create_matrix(vector, size, 1, size, values, type, NV_CUSPARSE_ORDER_COL);
}

static int set_dense_values(void *dense, void *values) {
    ((struct dense *)dense)->values.at = (uintptr_t)values;
    return 0;
}

static int set_dense_batch(void *matrix, int count, int64_t stride) {
    struct dense *dense = matrix;
    dense->batch = count;
    dense->values.batch_step = stride * size_of(dense->values.type);
    return 0;
}

static int set_arrays(void *matrix, void *offsets, void *indices, void *values) {
    struct k_rows *a = &((struct sparse *)matrix)->a;
    a->offsets.at = (uintptr_t)offsets;
    a->indices.at = (uintptr_t)indices;
    a->values = (uintptr_t)values;
    return 0;
}

/* `a` has what only its format has. */
static int create_sparse(void **matrix, struct k_rows a, int64_t rows, int64_t cols, int64_t count,
                         void *offsets, void *indices, void *values, int index_type, int base,
                         int type) {
    a.rows = rows;
    a.count = count;
    a.offsets.wide = a.indices.wide = index_type == NV_CUSPARSE_INDEX_64I;
    a.base = base == NV_CUSPARSE_INDEX_BASE_ONE;
    a.type = csl_host_type(type);
    struct sparse sparse = {a, cols};
    set_arrays(&sparse, offsets, indices, values);
    return CREATE(matrix, sparse);
}

static int create_csr(void **matrix, int64_t rows, int64_t cols, int64_t nnz, void *offsets,
                      void *indices, void *values, int offset_type, int index_type, int base,
                      int type) {
    return create_sparse(matrix, (struct k_rows){.layout = K_COMPRESSED}, rows, cols, nnz, offsets,
                         indices, values, index_type, base, type);
}

static int create_coo(void **matrix, int64_t rows, int64_t cols, int64_t nnz, void *row_indices,
                      void *indices, void *values, int index_type, int base, int type) {
    return create_sparse(matrix, (struct k_rows){.layout = K_COO}, rows, cols, nnz, row_indices,
                         indices, values, index_type, base, type);
}

static int create_bsr(void **matrix, int64_t rows, int64_t cols, int64_t nnz, int64_t height,
                      int64_t width, void *offsets, void *indices, void *values, int offset_type,
                      int index_type, int base, int type, int order) {
    const struct k_rows a = {
        .layout = K_BSR, .shape = width, .column_major_blocks = order == NV_CUSPARSE_ORDER_COL};
    return create_sparse(matrix, a, rows * height, cols * width, nnz * height * width, offsets,
                         indices, values, index_type, base, type);
}

static int create_blocked_ell(void **matrix, int64_t rows, int64_t cols, int64_t block,
                              int64_t ell_cols, void *indices, void *values, int index_type,
                              int base, int type) {
    const struct k_rows a = {.layout = K_BLOCKED_ELL, .shape = block, .ell_cols = ell_cols};
    return create_sparse(matrix, a, rows, cols, rows * ell_cols, NULL, indices, values, index_type,
                         base, type);
}

static int create_sliced_ell(void **matrix, int64_t rows, int64_t cols, int64_t nnz, int64_t stored,
                             int64_t slice, void *offsets, void *indices, void *values,
                             int offset_type, int index_type, int base, int type) {
    return create_sparse(matrix, (struct k_rows){.layout = K_SLICED_ELL, .shape = slice}, rows,
                         cols, nnz, offsets, indices, values, index_type, base, type);
}

static int create_sparse_vector(void **vector, int64_t size, int64_t nnz, void *indices,
                                void *values, int index_type, int base, int type) {
    return create_coo(vector, 1, size, nnz, NULL, indices, values, index_type, base, type);
}

static int set_sparse_values(void *matrix, void *values) {
    ((struct sparse *)matrix)->a.values = (uintptr_t)values;
    return 0;
}

static int set_sparse_batch(void *matrix, int count, int64_t offsets_stride, int64_t stride) {
    struct k_rows *a = &((struct sparse *)matrix)->a;
    a->offsets_step = offsets_stride;
    a->indices_step = a->values_step = stride;
    return 0;
}

static int get_size(void *matrix, int64_t *rows, int64_t *cols, int64_t *nnz) {
    const struct sparse *sparse = matrix;
    *rows = sparse->a.rows;
    *cols = sparse->cols;
    *nnz = sparse->a.count;
    return 0;
}

/* Of the older functions, which keeps only the triangle. */
static int create_triangle(void **matrix) {
    return CREATE(matrix, (struct sparse){0});
}

static int set_fill_mode(void *matrix, int mode) {
    ((struct sparse *)matrix)->upper = mode == NV_CUSPARSE_FILL_MODE_UPPER;
    return 0;
}

static int set_diagonal(void *matrix, int type) {
    ((struct sparse *)matrix)->unit = type == NV_CUSPARSE_DIAG_TYPE_UNIT;
    return 0;
}

static int set_attribute(void *matrix, int attribute, void *value, size_t size) {
    return (attribute == NV_CUSPARSE_SPMAT_FILL_MODE ? set_fill_mode
                                                     : set_diagonal)(matrix, *(const int *)value);
}

static const char *explain(int code) {
    return code == NV_CUSPARSE_STATUS_NOT_SUPPORTED ? "the product has 2^31 entries or more"
                                                    : "out of host memory";
}

const struct csl_provided csl_host_descriptors[] = {
    {CSL_ID_cusparseGetErrorString, (csl_function)explain},
    PROVIDES(cusparseCreate, csl_host_create_handle),
    PROVIDES(cusparseDestroy, csl_host_destroy),
    PROVIDES(cusparseSetStream, csl_host_set_stream),
    PROVIDES(cusparseGetStream, csl_host_get_stream),
    PROVIDES(cusparseSetPointerMode, csl_host_set_pointer_mode),
    PROVIDES(cusparseGetPointerMode, csl_host_get_pointer_mode),
    PROVIDES(cusparseCreateDnVec, create_vector),
    PROVIDES(cusparseCreateDnMat, create_matrix),
    PROVIDES(cusparseDnVecSetValues, set_dense_values),
    PROVIDES(cusparseDnMatSetValues, set_dense_values),
    PROVIDES(cusparseDnMatSetStridedBatch, set_dense_batch),
    PROVIDES(cusparseDestroyDnVec, csl_host_destroy),
    PROVIDES(cusparseDestroyDnMat, csl_host_destroy),
    PROVIDES(cusparseCreateSpVec, create_sparse_vector),
    PROVIDES(cusparseDestroySpVec, csl_host_destroy),
    PROVIDES(cusparseCreateCsr, create_csr),
    SUCCEEDS(cusparseCreateCsc), /* only looked up: operations get CSC as CSR */
    PROVIDES(cusparseCreateCoo, create_coo),
    PROVIDES(cusparseCreateBsr, create_bsr),
    PROVIDES(cusparseCreateBlockedEll, create_blocked_ell),
    PROVIDES(cusparseCreateSlicedEll, create_sliced_ell),
    PROVIDES(cusparseSpMatSetValues, set_sparse_values),
    PROVIDES(cusparseSpMatSetAttribute, set_attribute),
    PROVIDES(cusparseSpMatGetSize, get_size),
    PROVIDES(cusparseCsrSetPointers, set_arrays),
    PROVIDES(cusparseCsrSetStridedBatch, set_sparse_batch),
    PROVIDES(cusparseDestroySpMat, csl_host_destroy),
    PROVIDES(cusparseCreateMatDescr, create_triangle),
    PROVIDES(cusparseSetMatFillMode, set_fill_mode),
    PROVIDES(cusparseSetMatDiagType, set_diagonal),
    PROVIDES(cusparseDestroyMatDescr, csl_host_destroy),
    {0},
};
