/* Listing the row of each entry, which makes CSR into COO. */
#include "api/core/launch.h"
#include "api/prepare/sparse.h"

csl_status csl_list_rows(csl_context *context, const csl_spmat_fields *f, csl_buffer *rows) {
    return CSL_LAUNCH(context, list_rows, .to_rows = rows->address,
                      .offsets = csl_indices(f->offsets, 0), .count = f->nnz, .rows = f->rows,
                      .base = f->base);
}

static void drop_offsets(struct csl_sparse *sparse) {
    CSL_REPLACE(sparse->fields.offsets, NULL);
    sparse->fields.format = CSL_COO;
    sparse->listed_rows = true;
}

csl_status csl_sparse_list_rows(csl_context *context, csl_allocator *allocate,
                                struct csl_sparse *sparse) {
    csl_spmat_fields *f = &sparse->fields;
    CSL_TRY(allocate(context, CSL_I32, f->nnz, &f->row_indices));
    CSL_TRY(csl_list_rows(context, f, f->row_indices));
    drop_offsets(sparse);
    return CSL_OK;
}

/* The list is taken out while it is retained, so no other thread can free it meanwhile. One that
 * comes just then makes its own. */
csl_status csl_sparse_share_row_list(csl_context *context, csl_spmat *A,
                                     struct csl_sparse *sparse) {
    csl_buffer **list = &sparse->fields.row_indices;
    *list = atomic_exchange(&A->row_list, NULL);
    if (*list) {
        drop_offsets(sparse);
    } else {
        CSL_TRY(csl_sparse_list_rows(context, csl_allocate, sparse));
        /* The next call may be on another stream. */
        CSL_TRY(CSL_DRIVER(context, cuStreamSynchronize, context->raw_stream));
    }
    csl_release(atomic_exchange(&A->row_list, csl_retain(*list)));
    return CSL_OK;
}
