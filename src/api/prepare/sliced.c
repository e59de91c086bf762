/* A Sliced-ELL copy of CSR, on which SpMV is faster when the rows have similar lengths. */
#include "api/core/launch.h"
#include "api/prepare/sparse.h"

csl_status csl_sparse_slice(csl_context *context, int64_t most_stored, struct csl_sparse *sparse) {
    const csl_spmat_fields *from = &sparse->fields;
    int64_t slices = (from->rows + K_SLICE - 1) / K_SLICE;
    int64_t stored = 0;
    CSL_AUTO csl_buffer *starts = NULL;
    CSL_TRY(csl_temporary(context, CSL_I64, slices + 1, &starts));
    CSL_TRY(CSL_LAUNCH(context, measure_slices, .sizes = starts->address,
                       .offsets = csl_indices(from->offsets, 0), .rows = from->rows,
                       .slices = slices));
    CSL_TRY(csl_prefix_sum(context, starts, &stored));
    /* Some releases refuse a slice taller than the matrix. Half the 32-bit range keeps every
     * position inside cuSPARSE's kernel from overflowing. */
    if (stored > most_stored || from->rows < K_SLICE || stored > INT32_MAX / 2 ||
        from->rows > INT32_MAX / 2 || from->cols > INT32_MAX / 2)
        return CSL_OK;

    CSL_AUTO_SPARSE sliced = {
        .fields = {CSL_SLICED_ELL, from->rows, from->cols, from->nnz, .slice_size = K_SLICE,
                   .sell_size = stored, .batch_count = 1},
        .is_copy = true,
        .conjugate = sparse->conjugate,
        .stamp = sparse->stamp,
    };
    csl_spmat_fields *f = &sliced.fields;
    CSL_TRY(csl_new_indices(context, csl_allocate, CSL_I32, starts, slices + 1, 0, &f->offsets));
    CSL_TRY(csl_allocate(context, CSL_I32, stored, &f->indices));
    CSL_TRY(csl_allocate(context, CSL_I32, stored, &sliced.map));
    CSL_TRY(CSL_LAUNCH(context, fill_slices, .starts = starts->address,
                       .to_indices = f->indices->address, .to_map = sliced.map->address,
                       .offsets = csl_indices(from->offsets, 0),
                       .indices = csl_indices(from->indices, 0), .map = csl_indices(sparse->map, 0),
                       .rows = from->rows, .slices = slices, .base = from->base));
    csl_sparse_move(sparse, &sliced);
    return CSL_OK;
}
