#include "api/prepare/profile.h"
#include "api/core/defects.h"
#include "api/operands/findings.h"

csl_status csl_profile_rows(csl_context *context, const csl_spmat_fields *f,
                            struct csl_profile *profile) {
    CSL_AUTO csl_buffer *findings = NULL;
    struct k_findings found;
    int64_t coherent_rows;
    CSL_TRY(csl_findings_begin(context, &findings));
    CSL_TRY(CSL_LAUNCH(context, profile_rows, .findings = findings->address,
                       .offsets = csl_indices(f->offsets, 0), .indices = csl_indices(f->indices, 0),
                       .rows = f->rows, .base = f->base));
    CSL_TRY(csl_findings_end(context, findings, &found, &coherent_rows));
    *profile = (struct csl_profile){f->nnz, (int64_t)found.longest_row,
                                    coherent_rows >= f->rows / 4 * 3, f->indices->type == CSL_I32};
    return CSL_OK;
}

csl_status csl_cols_to_sort_rows(csl_context *context, const csl_spmat *A,
                                 const csl_spmat_fields *f, int64_t *cols) {
    struct csl_profile profile = {0};
    if (!csl_spmat_is(A, CSL_CANONICAL) && csl_has_defect(context, CSL_DEFECT_OVERLONG_ROWS))
        CSL_TRY(csl_profile_rows(context, f, &profile));
    *cols = profile.longest_row > f->cols ? profile.longest_row : f->cols;
    return CSL_OK;
}
