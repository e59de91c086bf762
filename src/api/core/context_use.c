/* Entering and leaving a context. */
#include "api/core/context.h"
#include "loader/opened.h"

#include <pthread.h>

csl_status csl_use_pointer_mode(csl_context *context, int mode) {
    if (context->mode != mode)
        CSL_TRY(CSL_SPARSE(context, cusparseSetPointerMode, mode));
    context->mode = mode;
    return CSL_OK;
}

/* Notices a stream that was set through the raw handle. */
static csl_status follow_handle(csl_context *context) {
    void *raw = NULL;
    CSL_TRY(CSL_SPARSE(context, cusparseGetStream, &raw));
    if (raw == context->raw_stream)
        return CSL_OK;
    CSL_AUTO csl_stream *stream = NULL;
    int capture = 0;
    if (raw) {
        CSL_TRY(csl_stream_borrow(context->cuda, raw, &stream));
        CSL_TRY(CSL_DRIVER(context, cuStreamIsCapturing, raw, &capture));
    }
    /* The old stream may be destroyed by now, so all work is waited for. A capture forbids that,
     * and queues nothing that could race. */
    if (!capture)
        CSL_TRY(CSL_DRIVER(context, cuCtxSynchronize, ));
    CSL_REPLACE(context->stream, stream);
    context->raw_stream = raw;
    return CSL_OK;
}

static csl_status begin_outermost(struct csl_use *use) {
    csl_context *context = use->context;
    CSL_REQUIRE(!context->given_up, "context has given up its handle");
    CSL_TRY(csl_visit_begin(&use->visit, context->cuda));
    if (atomic_load_explicit(&context->exposed, memory_order_relaxed)) {
        CSL_TRY(CSL_SPARSE(context, cusparseGetPointerMode, &context->mode));
        context->callers_mode = context->mode;
        CSL_TRY(follow_handle(context));
    }
    /* The default stream cannot be captured. */
    int capture = 0;
    if (context->raw_stream)
        CSL_TRY(CSL_DRIVER(context, cuStreamIsCapturing, context->raw_stream, &capture));
    context->capturing = capture != 0;
    return CSL_OK;
}

csl_status csl_enter(struct csl_use *use, csl_context *context, enum csl_manner manner,
                     const char *function) {
    CSL_NOT_NULL(context);
    uintptr_t self = (uintptr_t)pthread_self();
    uintptr_t user = 0;
    if (!atomic_compare_exchange_strong(&context->user, &user, self) && user != self)
        return CSL_FAIL(CSL_ERR_BUSY, "context is in use by another thread; give each thread a "
                                      "context of its own");
    use->context = context;
    if (context->depth++ == 0)
        CSL_TRY(begin_outermost(use));
    CSL_REQUIRE(manner == CSL_QUEUES || !context->capturing,
                "%s allocates or waits, so it cannot be captured in a graph; call it before the "
                "capture, or capture a plan's run",
                function);
    return csl_use_pointer_mode(context, NV_CUSPARSE_POINTER_MODE_HOST);
}

void csl_leave(struct csl_use *use) {
    csl_context *context = use->context;
    if (!context || --context->depth)
        return;
    if (context->mode != context->callers_mode &&
        !CSL_CALL_QUIETLY(context->library, cusparseSetPointerMode, context->handle,
                          context->callers_mode))
        context->mode = context->callers_mode;
    csl_visit_end(&use->visit);
    atomic_store_explicit(&context->user, 0, memory_order_release);
}

csl_status csl_context_pointer_mode(csl_context *context, csl_pointer_mode *mode) {
    CSL_NOT_NULL(mode);
    CSL_ENTER(context, CSL_QUEUES);
    bool on_device = context->callers_mode == NV_CUSPARSE_POINTER_MODE_DEVICE;
    *mode = on_device ? CSL_POINTER_DEVICE : CSL_POINTER_HOST;
    return CSL_OK;
}

csl_status csl_context_set_pointer_mode(csl_context *context, csl_pointer_mode mode) {
    CSL_REQUIRE_ENUM(mode, CSL_POINTER_DEVICE);
    CSL_ENTER(context, CSL_QUEUES);
    CSL_TRY(csl_use_pointer_mode(context, mode == CSL_POINTER_DEVICE
                                              ? NV_CUSPARSE_POINTER_MODE_DEVICE
                                              : NV_CUSPARSE_POINTER_MODE_HOST));
    context->callers_mode = context->mode;
    return CSL_OK;
}

csl_status csl_context_bind(csl_context *context) {
    CSL_NOT_NULL(context);
    CSL_VISIT(context->cuda);
    /* If the visit pushed the CUDA context, that push is the one which stays. */
    if (!visit.pushed)
        return CSL_DRIVER(context, cuCtxPushCurrent_v2, context->cuda->raw);
    visit.pushed = NULL;
    return CSL_OK;
}

csl_status csl_context_unbind(csl_context *context) {
    CSL_NOT_NULL(context);
    CSL_VISIT(context->cuda);
    CSL_REQUIRE(!visit.pushed, "context is not bound on this thread");
    void *popped;
    return CSL_DRIVER(context, cuCtxPopCurrent_v2, &popped);
}

csl_status csl_check_library(const csl_context *context, const csl_library *library,
                             const char *name) {
    CSL_REQUIRE(library->handle == context->library->handle,
                "%s was made with another cuSPARSE (%s) than the context's (%s)", name,
                library->path, context->library->path);
    return CSL_OK;
}
