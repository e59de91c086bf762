/* A matrix's diagonal as a vector. */
#include "api/prepare/diagonal.h"
#include "api/core/launch.h"
#include "api/prepare/sparse.h"

#include <csl/dense.h>
#include <csl/solve.h>

csl_status csl_spmat_diagonal(csl_context *context, csl_spmat *A, csl_dnvec **diagonal) {
    CSL_CLEAR_OUTPUT(diagonal);
    CSL_ENTER(context, CSL_WAITS);
    CSL_TRY(csl_check_single(context, A, "A"));
    CSL_AUTO_SPARSE rows = {0};
    CSL_AUTO csl_buffer *positions = NULL;
    CSL_AUTO csl_buffer *values = NULL;
    csl_op op = csl_stored_op(A->fields.format);
    CSL_TRY(csl_sparse_summed(context, A, op, 0, &rows));
    CSL_TRY(csl_find_diagonal(context, &rows.fields, &positions));
    CSL_TRY(csl_allocate(context, csl_spmat_type(A), positions->count, &values));
    CSL_TRY(csl_gather(context, values, rows.fields.values, positions, values->count, false));
    return csl_dnvec_create(context, values->count, values, diagonal);
}
