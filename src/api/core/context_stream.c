/* A context's stream: changing it, and reading through it. */
#include "api/core/context.h"

csl_status csl_context_check_stream(const csl_context *context, const csl_stream *stream) {
    CSL_NOT_NULL(context);
    CSL_REQUIRE(!stream || csl_shares_memory(stream->cuda, context->cuda),
                "stream belongs to another CUDA context");
    return CSL_OK;
}

/* Whether the stream is the default one, and must not be used now. */
static bool is_barred(const csl_context *context) {
    int capture;
    return !context->raw_stream &&
           CSL_CALL_QUIETLY(context->cuda->home.driver, cuStreamIsCapturing, NULL, &capture) != 0;
}

bool csl_is_seen_capturing(const csl_context *context) {
    int capture = 0;
    if (csl_owns_stream(context))
        CSL_CALL_QUIETLY(context->cuda->home.driver, cuStreamIsCapturing, context->raw_stream,
                         &capture);
    return capture;
}

/* Raw calls and replays leave no mark, so a stream that is surely still there gets a last one. */
static void leave_stream(csl_context *context) {
    bool had_raw_calls = !context->raw_stream && context->exposed && !is_barred(context);
    struct csl_use use = {0};
    /* A capture that has failed is no reason to stay on its stream. */
    if (csl_owns_stream(context) || had_raw_calls)
        csl_enter(&use, context, CSL_QUEUES, __func__);
    csl_leave(&use);
}

csl_status csl_context_set_stream(csl_context *context, csl_stream *stream) {
    CSL_TRY(csl_context_check_stream(context, stream));
    CSL_ENTER(context, CSL_SETS);
    leave_stream(context);
    CSL_TRY(CSL_SPARSE(context, cusparseSetStream, csl_stream_raw(stream)));
    CSL_REPLACE(context->stream, stream);
    context->raw_stream = csl_stream_raw(stream);
    context->moved = true;
    return is_barred(context) ? CSL_OK : csl_join_stream(context);
}

csl_status csl_context_stream(csl_context *context, csl_stream **stream) {
    CSL_CLEAR_OUTPUT(stream);
    CSL_ENTER(context, CSL_SETS);
    *stream = csl_retain(context->stream);
    return CSL_OK;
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
