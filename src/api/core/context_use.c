/* Entering and leaving a context, and its settings. */
#include "api/core/context.h"
#include "loader/opened.h"

#include <pthread.h>

csl_status csl_use_pointer_mode(csl_context *context, int mode) {
    if (context->mode != mode)
        CSL_TRY(CSL_SPARSE(context, cusparseSetPointerMode, mode));
    context->mode = mode;
    return CSL_OK;
}

static csl_status begin_outermost(struct csl_use *use) {
    csl_context *context = use->context;
    context->capturing = context->has_room = false;
    CSL_REQUIRE(!context->given_up, "context has given up its handle");
    CSL_TRY(csl_visit_begin(&use->visit, &context->cuda->home));
    if (!atomic_load_explicit(&context->exposed, memory_order_relaxed))
        return CSL_OK;
    CSL_TRY(CSL_SPARSE(context, cusparseGetPointerMode, &context->mode));
    context->callers_mode = context->mode;
    return csl_follow_handle(context);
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
    if (manner == CSL_SETS)
        return CSL_OK;
    if (!context->queues) {
        CSL_TRY(csl_begin_queueing(context));
        use->began_queueing = true;
    }
    CSL_REQUIRE(manner == CSL_QUEUES || !context->capturing,
                "%s allocates or waits, so it cannot be captured in a graph; call it before the "
                "capture, or capture a plan's run",
                function);
    use->tidies = manner == CSL_WAITS;
    return csl_use_pointer_mode(context, NV_CUSPARSE_POINTER_MODE_HOST);
}

void csl_leave(struct csl_use *use) {
    csl_context *context = use->context;
    if (use->began_queueing)
        csl_end_queueing(context, use->tidies);
    if (!context || --context->depth)
        return;
    if (use->visit.driver && !use->visit.stale && context->mode != context->callers_mode &&
        !CSL_CALL_QUIETLY(context->library, cusparseSetPointerMode, context->handle,
                          context->callers_mode))
        context->mode = context->callers_mode;
    if (use->tidies)
        csl_heap_settle(context->heap);
    csl_visit_end(&use->visit);
    atomic_store_explicit(&context->user, 0, memory_order_release);
    if (use->tidies)
        csl_collect();
}

csl_status csl_context_set_stream(csl_context *context, csl_stream *stream) {
    CSL_TRY(csl_context_check_stream(context, stream));
    CSL_ENTER(context, CSL_SETS);
    return csl_change_stream(context, stream);
}

csl_status csl_context_stream(csl_context *context, csl_stream **stream) {
    CSL_CLEAR_OUTPUT(stream);
    CSL_ENTER(context, CSL_SETS);
    *stream = csl_retain(context->stream);
    return CSL_OK;
}

csl_status csl_context_pointer_mode(csl_context *context, csl_pointer_mode *mode) {
    CSL_NOT_NULL(mode);
    CSL_ENTER(context, CSL_SETS);
    bool on_device = context->callers_mode == NV_CUSPARSE_POINTER_MODE_DEVICE;
    *mode = on_device ? CSL_POINTER_DEVICE : CSL_POINTER_HOST;
    return CSL_OK;
}

csl_status csl_context_set_pointer_mode(csl_context *context, csl_pointer_mode mode) {
    CSL_REQUIRE_ENUM(mode, CSL_POINTER_DEVICE);
    CSL_ENTER(context, CSL_SETS);
    CSL_TRY(csl_use_pointer_mode(context, mode == CSL_POINTER_DEVICE
                                              ? NV_CUSPARSE_POINTER_MODE_DEVICE
                                              : NV_CUSPARSE_POINTER_MODE_HOST));
    context->callers_mode = context->mode;
    return CSL_OK;
}

csl_status csl_context_bind(csl_context *context) {
    CSL_NOT_NULL(context);
    CSL_TRY(csl_require_gpu(context->library, "CUcontext"));
    CSL_VISIT(&context->cuda->home);
    /* If the visit pushed the CUDA context, that push is the one which stays. */
    if (!visit.pushed)
        return CSL_DRIVER(context, cuCtxPushCurrent_v2, context->cuda->home.raw);
    visit.pushed = false;
    return CSL_OK;
}

/* It works after a reset too. */
csl_status csl_context_unbind(csl_context *context) {
    CSL_NOT_NULL(context);
    CSL_VISIT_VARIABLE visit = {0};
    csl_status status = csl_visit_begin(&visit, &context->cuda->home);
    CSL_TRY(visit.stale ? CSL_OK : status);
    CSL_REQUIRE(!visit.pushed, "context is not bound on this thread");
    visit.pushed = true;
    return CSL_OK;
}

csl_status csl_check_library(const csl_context *context, const csl_library *library,
                             const char *name) {
    CSL_REQUIRE(library->handle == context->library->handle,
                "%s was made with another cuSPARSE (%s) than the context's (%s)", name,
                library->path, context->library->path);
    return CSL_OK;
}
