/* Transposing CSR with cusparseCsr2cscEx2. */
#include "api/core/defects.h"
#include "api/core/launch.h"
#include "api/prepare/sparse.h"

/* The buffer itself if it is 32-bit, zero-based and aligned, or else a temporary copy that is. */
static csl_status narrowed(csl_context *context, csl_buffer *indices, int64_t count, int base,
                           csl_buffer **narrow) {
    if (indices->type == CSL_I64 || base || !csl_is_aligned(indices->address))
        return csl_new_indices(context, csl_temporary, CSL_I32, indices, count, -base, narrow);
    *narrow = csl_retain(indices);
    return CSL_OK;
}

/* Transposes from's columns under these offsets. It moves the values, or else these positions,
 * which pass for floats, into the map. */
static csl_status transpose(csl_context *context, const csl_spmat_fields *from, int64_t rows,
                            const csl_buffer *offsets, const csl_buffer *positions,
                            struct csl_sparse *to) {
    csl_spmat_fields *f = &to->fields;
    CSL_AUTO csl_buffer *indices = NULL;
    CSL_AUTO csl_buffer *workspace = NULL;
    const csl_buffer *payload = positions ? positions : from->values;
    csl_buffer **moved = positions ? &to->map : &f->values;
    CSL_TRY(narrowed(context, from->indices, from->nnz, from->base, &indices));
    CSL_TRY(csl_allocate(context, payload->type, f->nnz, moved));
    CSL_TRY(csl_allocate(context, CSL_I32, f->rows + 1, &f->offsets));
    CSL_TRY(csl_allocate(context, CSL_I32, f->nnz, &f->indices));

#define ARGUMENTS                                                                                  \
    (int)rows, (int)from->cols, (int)f->nnz, csl_pointer(payload), csl_pointer(offsets),           \
        csl_pointer(indices), csl_pointer(*moved), csl_pointer(f->offsets),                        \
        csl_pointer(f->indices), csl_nv_type(positions ? CSL_F32 : payload->type),                 \
        NV_CUSPARSE_ACTION_NUMERIC, NV_CUSPARSE_INDEX_BASE_ZERO, NV_CUSPARSE_CSR2CSC_ALG1
    size_t bytes = 0;
    CSL_TRY(CSL_SPARSE(context, cusparseCsr2cscEx2_bufferSize, ARGUMENTS, &bytes));
    CSL_TRY(csl_workspace(context, csl_temporary, bytes, &workspace));
    return CSL_SPARSE(context, cusparseCsr2cscEx2, ARGUMENTS, csl_pointer(workspace));
#undef ARGUMENTS
}

/* Gives cuSPARSE each entry in a row of its own, and looks up the true rows afterwards. A full tile
 * then spans far more than 32 rows. The last one could span just 32, so then an empty row goes
 * before the last entry. Either way the offsets start with the entries' positions. */
static csl_status transpose_entries(csl_context *context, const csl_spmat_fields *from,
                                    struct csl_sparse *to) {
    int64_t nnz = from->nnz;
    int64_t rows = nnz + (nnz % K_CSR_TILE_UNIT == 32);
    CSL_AUTO csl_buffer *numbers = NULL;
    CSL_TRY(csl_new_indices(context, csl_temporary, CSL_I32, NULL, rows + 1, 0, &numbers));
    if (rows > nnz)
        CSL_TRY(CSL_LAUNCH(context, convert_indices, .to = csl_indices(numbers, nnz),
                           .from = csl_indices(NULL, 0), .count = 2, .add = nnz - 1));
    CSL_TRY(transpose(context, from, rows, numbers, numbers, to));
    CSL_TRY(csl_list_rows(context, from, numbers));
    if (from->base)
        CSL_TRY(csl_convert_indices(context, numbers, numbers, nnz, -from->base));
    return csl_gather(context, to->fields.indices, numbers, to->map, nnz, false);
}

csl_status csl_transpose_structure(csl_context *context, const csl_spmat *A,
                                   const csl_spmat_fields *from, bool needs_map,
                                   struct csl_sparse *to) {
    bool risky = csl_has_defect(context, CSL_DEFECT_TRANSPOSE_32_ROWS) &&
                 csl_spmat_is(A, CSL_SMALL_TILE_OF_32_ROWS);
    /* cuSPARSE refuses more entries than a matrix has elements. */
    if (risky || from->nnz > from->rows * from->cols)
        return transpose_entries(context, from, to);
    CSL_AUTO csl_buffer *offsets = NULL;
    CSL_AUTO csl_buffer *positions = NULL;
    CSL_TRY(narrowed(context, from->offsets, from->rows + 1, from->base, &offsets));
    if (needs_map || to->conjugate || !csl_is_standard(from->values->type) ||
        !csl_is_aligned(from->values->address))
        CSL_TRY(csl_new_indices(context, csl_temporary, CSL_I32, NULL, from->nnz, 0, &positions));
    return transpose(context, from, from->rows, offsets, positions, to);
}
