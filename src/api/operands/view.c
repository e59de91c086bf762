#include "api/operands/view.h"
#include "api/core/launch.h"

#include <limits.h>

struct csl_view csl_view_transposed(struct csl_view view) {
    int64_t rows = view.rows;
    view.rows = view.cols;
    view.cols = rows;
    view.row_major = !view.row_major;
    return view;
}

csl_status csl_view_copy(csl_context *context, const struct csl_view *to,
                         const struct csl_view *from) {
    int64_t inner = to->row_major ? to->cols : to->rows;
    int64_t outer = to->row_major ? to->rows : to->cols;
    int64_t row_step = csl_row_step(from);
    int64_t column_step = csl_col_step(from);
    return CSL_LAUNCH(context, copy_dense, .to = to->address, .from = from->address, .inner = inner,
                      .outer = outer, .to_step = to->ld,
                      .from_inner_step = to->row_major ? column_step : row_step,
                      .from_outer_step = to->row_major ? row_step : column_step,
                      .batch = to->batch_count, .to_batch_step = to->batch_stride,
                      .from_batch_step = from->batch_stride, .size = (k_int)csl_type_size(to->type),
                      .conjugate = from->conjugate);
}

csl_status csl_view_zero(csl_context *context, const struct csl_view *view) {
    return csl_view_copy(context, view, &(struct csl_view){.type = view->type});
}

csl_status csl_view_describe(csl_library *library, const struct csl_view *view, bool as_vector,
                             struct csl_descriptor *descriptor) {
    void *values = (void *)(uintptr_t)view->address;
    int type = csl_nv_type(view->type);
    if (as_vector)
        return CSL_CALL(library, cusparseCreateDnVec,
                        CSL_INTO(descriptor, library, cusparseDestroyDnVec), view->rows, values,
                        type);
    CSL_TRY(CSL_CALL(library, cusparseCreateDnMat,
                     CSL_INTO(descriptor, library, cusparseDestroyDnMat), view->rows, view->cols,
                     view->ld, values, type,
                     view->row_major ? NV_CUSPARSE_ORDER_ROW : NV_CUSPARSE_ORDER_COL));
    if (view->batch_count == 1)
        return CSL_OK;
    CSL_REQUIRE(view->batch_count <= INT_MAX, "batch_count is too large for a descriptor");
    return CSL_CALL(library, cusparseDnMatSetStridedBatch, descriptor->raw, (int)view->batch_count,
                    view->batch_stride);
}

csl_status csl_require_shape(const struct csl_view *view, const char *name, int64_t rows,
                             int64_t cols, const char *because) {
    CSL_REQUIRE(view->rows == rows && view->cols == cols,
                "%s is %" PRId64 " x %" PRId64 ", but %s needs it to be %" PRId64 " x %" PRId64,
                name, view->rows, view->cols, because, rows, cols);
    return CSL_OK;
}
