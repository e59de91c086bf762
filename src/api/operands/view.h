/* Dense memory as an operation sees it. */
#ifndef CSL_API_VIEW_H
#define CSL_API_VIEW_H

#include "api/core/descriptor.h"
#include "api/core/scalar.h"

/* A transposed matrix is the same memory in the other order. */
struct csl_view {
    nv_address address;
    csl_type type;
    int64_t rows, cols, ld, batch_count, batch_stride;
    bool row_major, conjugate;
};

struct csl_view csl_view_transposed(struct csl_view view);

static inline bool csl_view_is_empty(const struct csl_view *view) {
    return !view->rows || !view->cols;
}

static inline bool csl_view_is_packed(const struct csl_view *view) {
    return view->ld == (view->row_major ? view->cols : view->rows);
}

/* The elements from one row to the next, and from one column to the next. */
static inline int64_t csl_row_step(const struct csl_view *view) {
    return view->row_major ? view->ld : 1;
}

static inline int64_t csl_col_step(const struct csl_view *view) {
    return view->row_major ? 1 : view->ld;
}

/* Whether each matrix is one contiguous column. */
static inline bool csl_view_is_vector(const struct csl_view *view) {
    return view->cols == 1 && csl_row_step(view) == 1;
}

csl_status csl_view_zero(csl_context *context, const struct csl_view *view);

struct k_dense csl_view_for_kernel(const struct csl_view *view);

/* Multiplies it by one of the scalars. With a zero, what it held is ignored. */
csl_status csl_view_scale(csl_context *context, const struct csl_view *view,
                          const struct csl_scalars *scalars, size_t which);

/* Fills `to` from the same places in `from`, conjugating if from says so. */
csl_status csl_view_copy(csl_context *context, const struct csl_view *to,
                         const struct csl_view *from);

csl_status csl_view_describe(csl_library *library, const struct csl_view *view, bool as_vector,
                             struct csl_descriptor *descriptor);

/* Fails unless the named view has this shape; `because` names what decides it. */
csl_status csl_require_shape(const struct csl_view *view, const char *name, int64_t rows,
                             int64_t cols, const char *because);

#endif
