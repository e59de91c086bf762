/* Making a matrix of a converted copy. */
#include "api/core/launch.h"
#include "api/prepare/sparse.h"

static csl_status restyle(csl_context *context, csl_buffer **indices, int64_t count,
                          const csl_spmat_fields *like) {
    if (!*indices || (like->indices->type == CSL_I32 && !like->base))
        return CSL_OK;
    CSL_AUTO csl_buffer *styled = NULL;
    CSL_TRY(csl_new_indices(context, like->indices->type, *indices, count, like->base, &styled));
    CSL_REPLACE(*indices, styled);
    return CSL_OK;
}

csl_status csl_sparse_publish(csl_context *context, struct csl_sparse *sparse, csl_format format,
                              const csl_spmat_fields *like, csl_spmat **matrix) {
    csl_spmat_fields *f = &sparse->fields;
    if (format == CSL_COO) {
        CSL_TRY(csl_allocate(context, CSL_I32, f->nnz, &f->row_indices));
        CSL_TRY(csl_list_rows(context, f, f->row_indices));
        CSL_REPLACE(f->offsets, NULL);
    }
    CSL_TRY(restyle(context, &f->offsets, f->rows + 1, like));
    CSL_TRY(restyle(context, &f->row_indices, f->nnz, like));
    CSL_TRY(restyle(context, &f->indices, f->nnz, like));
    csl_spmat_fields published = *f;
    published.format = format;
    published.base = like->base;
    published.rows = csl_op_rows(f, csl_stored_op(format));
    published.cols = csl_op_cols(f, csl_stored_op(format));
    return csl_spmat_wrap(context, &published, matrix);
}
