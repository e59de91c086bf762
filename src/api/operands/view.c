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

struct k_dense csl_view_for_kernel(const struct csl_view *v) {
    k_int size = (k_int)csl_size_of(v->type);
    return (struct k_dense){.at = v->address,
                            .row_step = csl_row_step(v) * size,
                            .col_step = csl_col_step(v) * size,
                            .batch_step = v->batch_count > 1 ? v->batch_stride * size : 0,
                            .type = v->type};
}

/* As the product of a matrix with no entries. */
csl_status csl_view_scale(csl_context *context, const struct csl_view *v,
                          const struct csl_scalars *scalars, size_t which) {
    if (scalars->is_zero[which] && csl_view_is_packed(v) && v->batch_count == 1)
        return CSL_DRIVER(context, cuMemsetD8Async, v->address, 0,
                          csl_bytes(v->type, v->rows * v->cols), context->raw_stream);
    return CSL_LAUNCH(context, multiply, .a = {.rows = v->rows, .layout = K_COMPRESSED},
                      .c = csl_view_for_kernel(v), .beta = csl_scalar_for_kernel(scalars, which),
                      .cols = v->cols, .batch = v->batch_count, .sum_type = (int)scalars->type);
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
