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

struct csl_view csl_view_of(const struct csl_dense *dense, csl_op op) {
    const csl_dnmat_fields *f = &dense->fields;
    struct csl_view view = {
        .address = f->values->address,
        .type = f->values->type,
        .rows = f->rows,
        .cols = f->cols,
        .ld = f->ld,
        .batch_count = f->batch_count,
        .batch_stride = f->batch_stride,
        .row_major = f->order == CSL_ROW_MAJOR,
        .conjugate = op == CSL_OP_CONJUGATE_TRANSPOSE && csl_is_complex(f->values->type),
    };
    return op == CSL_OP_NONE ? view : csl_view_transposed(view);
}

struct csl_view csl_view_piece(struct csl_view view, int64_t batch, int64_t first_col,
                               int64_t cols) {
    int64_t offset = view.batch_count > 1 ? batch * view.batch_stride : 0;
    view.address += csl_bytes(view.type, offset + first_col * (view.row_major ? 1 : view.ld));
    view.cols = cols;
    view.batch_count = 1;
    return view;
}

static int change_between(csl_type to, csl_type from) {
    if (to == from)
        return K_SAME;
    if (to == CSL_F32)
        return from == CSL_F16 ? K_WIDEN_F16 : K_WIDEN_BF16;
    return to == CSL_F16 ? K_NARROW_F16 : K_NARROW_BF16;
}

csl_status csl_view_copy(csl_context *context, const struct csl_view *to,
                         const struct csl_view *from) {
    int64_t inner = to->row_major ? to->cols : to->rows;
    int64_t outer = to->row_major ? to->rows : to->cols;
    int64_t tiles = ((inner + K_TILE - 1) / K_TILE) * ((outer + K_TILE - 1) / K_TILE);
    int64_t row_step = from->row_major ? from->ld : 1;
    int64_t column_step = from->row_major ? 1 : from->ld;
    column_step = from->cols < to->cols ? 0 : column_step;
    for (int64_t batch = 0; batch < to->batch_count; batch++)
        CSL_TRY(CSL_LAUNCH(context, copy_dense, tiles * K_BLOCK,
                           .to = csl_view_piece(*to, batch, 0, to->cols).address,
                           .from = csl_view_piece(*from, batch, 0, to->cols).address,
                           .inner = inner, .outer = outer, .to_step = to->ld,
                           .from_inner_step = to->row_major ? column_step : row_step,
                           .from_outer_step = to->row_major ? row_step : column_step,
                           .to_size = (k_int)csl_type_size(to->type),
                           .from_size = (k_int)csl_type_size(from->type),
                           .conjugate = from->conjugate,
                           .change = change_between(to->type, from->type)));
    return CSL_OK;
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

static csl_status allocate_stage(csl_context *context, struct csl_port *port) {
    const struct csl_view *view = &port->view;
    if (context->capturing)
        return CSL_FAIL(CSL_ERR_UNSUPPORTED,
                        "this cuSPARSE needs a copy of an operand that is not aligned to 16 bytes, "
                        "which cannot be allocated under capture; align it, or plan with it");
    return port->allocate(context, view->type, view->batch_stride * view->batch_count,
                          &port->stage);
}

static bool needs_stage(const struct csl_port *port, const struct csl_view *operand) {
    return port->always_staged || (port->needs_alignment && !csl_is_aligned(operand->address));
}

/* To a whole number of 16 bytes, for any type. */
static int64_t round_up(int64_t elements) {
    return (elements + 15) / 16 * 16;
}

csl_status csl_port_open(csl_context *context, csl_allocator *allocate, struct csl_port *port,
                         const struct csl_view *operand, enum csl_staging staging) {
    struct csl_view *view = &port->view;
    *view = *operand;
    port->allocate = allocate;
    port->always_staged = staging != CSL_IN_PLACE || operand->conjugate || port->widens ||
                          port->spare_row ||
                          (port->needs_alignment && view->batch_count > 1 &&
                           !csl_is_aligned(csl_bytes(view->type, view->batch_stride)));
    if (port->always_staged) {
        if (staging != CSL_IN_PLACE)
            view->row_major = staging != CSL_STAGE_COLUMN_MAJOR;
        view->cols += staging == CSL_STAGE_TWICE;
        view->conjugate = false;
        view->type = port->widens ? CSL_F32 : view->type;
        /* Whatever may be passed on its own starts aligned: a column, a matrix of a batch, and the
         * rows of a piece. */
        int64_t rows = view->rows + port->spare_row;
        int64_t cols = view->cols > CSL_SAFE_COLUMNS ? round_up(view->cols) : view->cols;
        view->ld = view->row_major ? cols : round_up(rows);
        view->batch_stride = round_up(view->ld * (view->row_major ? rows : view->cols));
    }
    if (!needs_stage(port, operand))
        return CSL_OK;
    CSL_TRY(allocate_stage(context, port));
    view->address = port->stage->address;
    return port->spare_row ? csl_buffer_zero(context, port->stage) : CSL_OK;
}

csl_status csl_port_describe_taller(csl_context *context, struct csl_port *port, int64_t rows,
                                    bool is_vector, bool transposed) {
    port->is_vector = is_vector;
    port->op = transposed ? CSL_OP_TRANSPOSE : CSL_OP_NONE;
    struct csl_view described = port->view;
    described.rows = rows;
    described = transposed ? csl_view_transposed(described) : described;
    return csl_view_describe(context->library, &described, is_vector, &port->descriptor);
}

csl_status csl_port_describe(csl_context *context, struct csl_port *port, bool is_vector,
                             bool transposed) {
    return csl_port_describe_taller(context, port, port->view.rows, is_vector, transposed);
}

csl_status csl_port_load(csl_context *context, struct csl_port *port,
                         const struct csl_view *operand, bool read) {
    bool staged = needs_stage(port, operand);
    if (staged && !port->stage)
        CSL_TRY(allocate_stage(context, port));
    nv_address address = staged ? port->stage->address : operand->address;
    if (address != port->view.address && port->descriptor.raw)
        CSL_TRY(CSL_CALL_LIKE(context->library, cusparseDnVecSetValues,
                              port->is_vector ? CSL_ID_cusparseDnVecSetValues
                                              : CSL_ID_cusparseDnMatSetValues,
                              port->descriptor.raw, (void *)(uintptr_t)address));
    port->view.address = address;
    return staged && read ? csl_view_copy(context, &port->view, operand) : CSL_OK;
}

csl_status csl_port_unload(csl_context *context, const struct csl_port *port,
                           const struct csl_view *operand) {
    if (port->view.address == operand->address)
        return CSL_OK;
    return csl_view_copy(context, operand, &port->view);
}

void csl_port_close(struct csl_port *port) {
    csl_release(port->stage);
    csl_descriptor_free(&port->descriptor);
    *port = (struct csl_port){0};
}
