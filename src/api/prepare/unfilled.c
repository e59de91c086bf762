#include "api/prepare/unfilled.h"

csl_status csl_describe_unfilled(csl_context *context, csl_spmat_fields *f, csl_type type,
                                 struct csl_descriptor *descriptor) {
    CSL_TRY(csl_allocate(context, CSL_I32, f->rows + 1, &f->offsets));
    return CSL_CALL(context->library, cusparseCreateCsr,
                    CSL_INTO(descriptor, context->library, cusparseDestroySpMat), f->rows, f->cols,
                    0, csl_pointer(f->offsets), NULL, NULL, NV_CUSPARSE_INDEX_32I,
                    NV_CUSPARSE_INDEX_32I, NV_CUSPARSE_INDEX_BASE_ZERO, csl_nv_type(type));
}

static csl_status allocate_entries(csl_context *context, csl_spmat_fields *f, csl_type type) {
    CSL_TRY(csl_allocate(context, CSL_I32, f->nnz, &f->indices));
    CSL_TRY(csl_allocate(context, type, f->nnz, &f->values));
    return f->nnz ? CSL_OK : csl_buffer_zero(context, f->offsets);
}

csl_status csl_allocate_unfilled(csl_context *context, csl_spmat_fields *f, csl_type type,
                                 const struct csl_descriptor *descriptor) {
    int64_t rows;
    int64_t cols;
    CSL_TRY(
        CSL_CALL(context->library, cusparseSpMatGetSize, descriptor->raw, &rows, &cols, &f->nnz));
    CSL_TRY(allocate_entries(context, f, type));
    return CSL_CALL(context->library, cusparseCsrSetPointers, descriptor->raw,
                    csl_pointer(f->offsets), csl_pointer(f->indices), csl_pointer(f->values));
}

csl_status csl_allocate_counted(csl_context *context, csl_spmat_fields *f, csl_type type) {
    CSL_TRY(csl_allocate(context, CSL_I32, f->rows + 1, &f->offsets));
    return allocate_entries(context, f, type);
}
