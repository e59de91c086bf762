/* A context's stream: changing it, keeping its work in order, and reading through it. */
#include "api/core/context.h"

csl_status csl_context_check_stream(const csl_context *context, const csl_stream *stream) {
    CSL_NOT_NULL(context);
    return stream ? csl_require_together(stream->cuda, context->cuda, "stream") : CSL_OK;
}

static int ask_capture(const csl_context *context, int *capture) {
    return CSL_CALL_QUIETLY(context->cuda->home.driver, cuStreamIsCapturing, context->raw_stream,
                            capture);
}

bool csl_is_seen_capturing(const csl_context *context) {
    int capture = 0;
    return csl_owns_stream(context) && ask_capture(context, &capture) == 0 && capture;
}

/* Whether the stream is the default one, and must not be used now. */
static bool is_barred(const csl_context *context) {
    return !context->raw_stream && ask_capture(context, &(int){0}) != 0;
}

/* It leaves the context `moved` if a capture is in the way. */
static csl_status follow_timeline(csl_context *context, unsigned flags) {
    int code = csl_timeline_order(context->timeline, csl_timeline_now(context->timeline),
                                  context->raw_stream, flags);
    if (code && code != NV_CUDA_ERROR_NOT_READY)
        return csl_nvidia_failure(context->cuda->home.driver, CSL_ID_cuStreamWaitEvent, code);
    context->moved = code || context->capturing;
    return CSL_OK;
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

/* Notices a capture, and orders the stream after the context's work on others. */
static csl_status join_stream(csl_context *context) {
    int capture = 0;
    int code = ask_capture(context, &capture);
    CSL_REQUIRE(code != NV_CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
                "the context is on the default stream, whose use would end the capture of a stream "
                "that blocks with it; give the context another stream");
    if (code)
        return csl_nvidia_failure(context->cuda->home.driver, CSL_ID_cuStreamIsCapturing, code);
    context->capturing = capture != 0;
    context->moved |= context->raw_stream == CSL_PER_THREAD_STREAM;
    if (capture)
        return join_capture(context);
    return context->moved ? follow_timeline(context, 0) : CSL_OK;
}

csl_status csl_begin_queueing(csl_context *context) {
    CSL_TRY(join_stream(context));
    context->queues = true;
    if (context->capturing)
        return CSL_OK;
    if (context->moved)
        csl_timeline_wait(context->timeline, csl_timeline_now(context->timeline));
    context->moved = false;
    csl_timeline_begin(context->timeline, context->raw_stream, context->stream);
    return CSL_OK;
}

void csl_end_queueing(csl_context *context, bool is_long_call) {
    bool stream_lasts = !context->raw_stream || csl_owns_stream(context);
    if (context->capturing)
        CSL_CALL_QUIETLY(context->cuda->home.driver, cuEventRecord, context->baton,
                         context->raw_stream);
    else
        csl_timeline_end(context->timeline, is_long_call || !stream_lasts);
    context->queues = false;
}

static void move_to(csl_context *context, csl_stream *stream) {
    CSL_REPLACE(context->stream, stream);
    context->raw_stream = csl_stream_raw(stream);
    context->moved = true;
}

csl_status csl_follow_handle(csl_context *context) {
    void *raw = NULL;
    CSL_TRY(CSL_SPARSE(context, cusparseGetStream, &raw));
    if (raw == context->raw_stream)
        return CSL_OK;
    CSL_AUTO csl_stream *stream = NULL;
    if (raw)
        CSL_TRY(csl_stream_wrap(context->cuda, raw, &stream));
    move_to(context, stream);
    context->callers_stream = raw;
    return CSL_OK;
}

/* Raw calls and replays leave no mark, so a stream that is surely still there gets a last one. */
static void leave_stream(csl_context *context) {
    bool may_have_more =
        context->raw_stream ? csl_owns_stream(context) : atomic_load(&context->exposed);
    int capture = 0;
    if (may_have_more && ask_capture(context, &capture) == 0 && !capture &&
        csl_begin_queueing(context) == CSL_OK)
        csl_end_queueing(context, true);
}

csl_status csl_change_stream(csl_context *context, csl_stream *stream) {
    leave_stream(context);
    CSL_TRY(CSL_SPARSE(context, cusparseSetStream, csl_stream_raw(stream)));
    move_to(context, stream);
    return is_barred(context) ? CSL_OK : join_stream(context);
}

csl_status csl_pass_baton(csl_context *context, void *from, void *to) {
    if (from == to)
        return CSL_OK;
    CSL_TRY(CSL_DRIVER(context, cuEventRecord, context->baton, from));
    return CSL_DRIVER(context, cuStreamWaitEvent, to, context->baton, 0);
}

csl_status csl_enter_annex(csl_context *context, const struct csl_annex *annex) {
    CSL_TRY(CSL_CALL(context->library, cusparseSetPointerMode, annex->handle, context->mode));
    return csl_pass_baton(context, context->raw_stream, annex->stream);
}

csl_status csl_wait(csl_context *context) {
    CSL_TRY(CSL_DRIVER(context, cuStreamSynchronize, context->raw_stream));
    csl_timeline_caught_up(context->timeline);
    return CSL_OK;
}

csl_status csl_read(csl_context *context, nv_address from, void *to, size_t bytes) {
    if (bytes)
        CSL_TRY(CSL_DRIVER(context, cuMemcpyDtoHAsync_v2, to, from, bytes, context->raw_stream));
    return csl_wait(context);
}
