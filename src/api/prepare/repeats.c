/* Dropping entries from sorted CSR: repeated ones, or those above the diagonal. */
#include "api/operands/findings.h"
#include "api/prepare/sparse.h"

/* Gives *kept the structure of the first of each run of equal entries, and as its map their
 * positions. */
static csl_status keep_marked(csl_context *context, const csl_spmat_fields *from, bool lower_only,
                              struct csl_sparse *kept) {
    CSL_AUTO csl_buffer *rows = NULL;
    CSL_AUTO csl_buffer *cols = NULL;
    CSL_AUTO csl_buffer *marks = NULL;
    CSL_AUTO csl_buffer *kept_rows = NULL;
    *kept = (struct csl_sparse){{.rows = from->rows, .cols = from->cols, .batch_count = 1}, true};
    csl_spmat_fields *f = &kept->fields;
    CSL_TRY(csl_expand(context, from, from->nnz, false, &rows, &cols));
    CSL_TRY(csl_allocate(context, CSL_I64, from->nnz + 1, &marks));
    CSL_TRY(CSL_LAUNCH(context, mark, .marks = marks->address, .rows = rows->address,
                       .cols = cols->address, .count = from->nnz, .lower_only = lower_only));
    CSL_TRY(csl_prefix_sum(context, marks, &f->nnz));
    CSL_TRY(csl_allocate(context, CSL_I32, f->nnz, &kept_rows));
    CSL_TRY(csl_allocate(context, CSL_I32, f->nnz, &kept->map));
    CSL_TRY(csl_allocate(context, CSL_I32, f->nnz, &f->indices));
    CSL_TRY(csl_allocate(context, from->values->type, f->nnz, &f->values));
    CSL_TRY(CSL_LAUNCH(context, compact, .marks = marks->address, .rows = rows->address,
                       .cols = cols->address, .to_rows = kept_rows->address,
                       .to_cols = f->indices->address, .to_positions = kept->map->address,
                       .count = from->nnz));
    return csl_compress(context, kept_rows, 0, f);
}

static void take_over(struct csl_sparse *sparse, struct csl_sparse *kept) {
    CSL_REPLACE(kept->map, NULL);
    csl_sparse_move(sparse, kept);
}

csl_status csl_sparse_keep_lower(csl_context *context, struct csl_sparse *sparse) {
    CSL_AUTO_SPARSE kept = {0};
    CSL_TRY(keep_marked(context, &sparse->fields, true, &kept));
    CSL_TRY(csl_gather(context, kept.fields.values, sparse->fields.values, kept.map,
                       kept.fields.nnz, false));
    take_over(sparse, &kept);
    return CSL_OK;
}

static csl_status sum_runs(csl_context *context, const csl_spmat_fields *from,
                           const struct csl_sparse *kept) {
    const csl_buffer *values = from->values;
    int64_t runs = kept->fields.nnz;
    int64_t stretches = from->nnz - runs >= K_STRETCH - 1 ? from->nnz / K_STRETCH : 0;
    CSL_AUTO csl_buffer *sums = NULL;
    CSL_TRY(csl_allocate(context, CSL_C64, stretches, &sums));
    CSL_TRY(CSL_LAUNCH(context, sum_stretches, .sums = sums->address, .values = values->address,
                       .count = stretches, .type = values->type));
    return CSL_LAUNCH(context, sum_runs, .to = kept->fields.values->address,
                      .values = values->address, .starts = kept->map->address,
                      .stretches = sums->address, .runs = runs, .count = from->nnz,
                      .type = values->type);
}

csl_status csl_sparse_summed(csl_context *context, const csl_spmat *A, csl_op op, unsigned needs,
                             struct csl_sparse *sparse) {
    CSL_TRY(csl_sparse_rows(context, A, op, needs | CSL_NEEDS_SORTED, sparse));
    if (csl_spmat_is(A, CSL_CANONICAL))
        return CSL_OK;
    CSL_AUTO_SPARSE kept = {0};
    CSL_TRY(keep_marked(context, &sparse->fields, false, &kept));
    if (kept.fields.nnz == sparse->fields.nnz)
        return CSL_OK;
    if (!csl_is_floating(csl_spmat_type(A)))
        return CSL_FAIL(CSL_ERR_UNSUPPORTED, "repeated entries of %s cannot be summed",
                        csl_type_name(csl_spmat_type(A)));
    CSL_TRY(sum_runs(context, &sparse->fields, &kept));
    take_over(sparse, &kept);
    return CSL_OK;
}

csl_status csl_sparse_distinct(csl_context *context, const csl_spmat *A, const char *name,
                               csl_op op, unsigned needs, struct csl_sparse *sparse) {
    CSL_TRY(csl_sparse_rows(context, A, op, needs | CSL_NEEDS_SORTED, sparse));
    if (csl_spmat_is(A, CSL_CANONICAL))
        return CSL_OK;
    const csl_spmat_fields *f = &sparse->fields;
    CSL_AUTO csl_buffer *rows = NULL;
    CSL_AUTO csl_buffer *cols = NULL;
    CSL_AUTO csl_buffer *findings = NULL;
    struct k_findings found;
    int64_t repeats;
    CSL_TRY(csl_expand(context, f, f->nnz, false, &rows, &cols));
    CSL_TRY(csl_findings_begin(context, &findings));
    CSL_TRY(CSL_LAUNCH(context, check_structure, .findings = findings->address,
                       .indices = csl_indices(cols, 0), .row_indices = csl_indices(rows, 0),
                       .count = f->nnz, .limit = f->cols, .row_limit = f->rows, .batch = 1));
    CSL_TRY(csl_findings_end(context, findings, &found, &repeats));
    if (!repeats)
        return CSL_OK;
    int64_t at[2] = {0};
    CSL_TRY(csl_read_index(context, rows, (int64_t)~found.disorder, &at[op != CSL_OP_NONE]));
    CSL_TRY(csl_read_index(context, cols, (int64_t)~found.disorder, &at[op == CSL_OP_NONE]));
    return CSL_FAIL(CSL_ERR_STRUCTURE,
                    "%s has more than one entry in row %" PRId64 ", column %" PRId64
                    "; csl_spmat_canonical sums them",
                    name, at[0], at[1]);
}
