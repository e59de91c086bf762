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
    if (raw)
        CSL_TRY(csl_stream_wrap(context->cuda, raw, &stream));
    CSL_REPLACE(context->stream, stream);
    context->raw_stream = context->callers_stream = raw;
    context->moved = true;
    return CSL_OK;
}

static csl_status follow_timeline(csl_context *context, unsigned flags) {
    int code = csl_timeline_order(context->timeline, csl_timeline_now(context->timeline),
                                  context->raw_stream, flags);
    return code ? csl_nvidia_failure(context->cuda->home.driver, CSL_ID_cuStreamWaitEvent, code)
                : CSL_OK;
}

/* Each replay waits for the work from before the capture, so that the host does not have to. */
static csl_status join_capture(csl_context *context) {
    void *stream = context->raw_stream;
    uint64_t graph = 0;
    CSL_TRY(csl_watch_graph(context->cuda->home.driver, stream, &graph));
    if (graph == context->graph)
        return context->moved ? CSL_DRIVER(context, cuStreamWaitEvent, stream, context->baton, 0)
                              : CSL_OK;
    CSL_TRY(csl_hold_for_graph(graph, context));
    if (context->moved)
        CSL_TRY(follow_timeline(context, NV_CU_EVENT_WAIT_EXTERNAL));
    CSL_TRY(CSL_DRIVER(context, cuEventRecord, context->baton, stream));
    context->graph = graph;
    return CSL_OK;
}

csl_status csl_join_stream(csl_context *context) {
    csl_library *driver = context->cuda->home.driver;
    int capture = 0;
    int code = CSL_CALL_QUIETLY(driver, cuStreamIsCapturing, context->raw_stream, &capture);
    CSL_REQUIRE(code != NV_CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
                "the context is on the default stream, whose use would end the capture of a stream "
                "that blocks with it; give the context another stream");
    if (code)
        return csl_nvidia_failure(driver, CSL_ID_cuStreamIsCapturing, code);
    context->capturing = capture != 0;
    if (capture)
        return join_capture(context);
    if (context->moved)
        CSL_TRY(follow_timeline(context, 0));
    context->moved = context->raw_stream == CSL_PER_THREAD_STREAM;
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
    return follow_handle(context);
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
        CSL_TRY(csl_join_stream(context));
        if (!context->capturing)
            csl_timeline_begin(context->timeline, context->raw_stream);
        context->queues = true;
        use->began_queueing = true;
    }
    CSL_REQUIRE(manner == CSL_QUEUES || !context->capturing,
                "%s allocates or waits, so it cannot be captured in a graph; call it before the "
                "capture, or capture a plan's run",
                function);
    use->tidies = manner == CSL_WAITS;
    return csl_use_pointer_mode(context, NV_CUSPARSE_POINTER_MODE_HOST);
}

static void end_queueing(csl_context *context) {
    if (context->capturing)
        CSL_CALL_QUIETLY(context->cuda->home.driver, cuEventRecord, context->baton,
                         context->raw_stream);
    else
        csl_timeline_end(context->timeline);
    context->queues = false;
}

void csl_leave(struct csl_use *use) {
    csl_context *context = use->context;
    if (use->began_queueing)
        end_queueing(context);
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
