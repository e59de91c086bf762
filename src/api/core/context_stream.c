/* A context's stream: changing it, and reading through it. */
#include "api/core/context.h"

csl_status csl_context_check_stream(const csl_context *context, const csl_stream *stream) {
    CSL_NOT_NULL(context);
    CSL_REQUIRE(!stream || stream->cuda->raw == context->cuda->raw,
                "stream belongs to another CUDA context");
    return CSL_OK;
}

/* A graph cannot wait for work outside it, so the host does. Relaxed mode allows that while a
 * capture is going on. */
static csl_status wait_beside_capture(csl_context *context) {
    int mode = NV_CU_STREAM_CAPTURE_MODE_RELAXED;
    CSL_TRY(CSL_DRIVER(context, cuThreadExchangeStreamCaptureMode, &mode));
    csl_status status = CSL_DRIVER(context, cuStreamSynchronize, context->raw_stream);
    CSL_CALL_QUIETLY(context->cuda->driver, cuThreadExchangeStreamCaptureMode, &mode);
    return status;
}

/* Workspaces are reused in stream order, so the new stream must wait for the old. */
static csl_status order_before(csl_context *context, void *next) {
    int next_captures = 0;
    if (next)
        CSL_TRY(CSL_DRIVER(context, cuStreamIsCapturing, next, &next_captures));
    if (next == context->raw_stream || (context->capturing && !next_captures))
        return CSL_OK;
    if (next_captures && !context->capturing)
        return wait_beside_capture(context);

    void *event;
    CSL_TRY(CSL_DRIVER(context, cuEventCreate, &event, NV_CU_EVENT_DISABLE_TIMING));
    csl_status status = CSL_DRIVER(context, cuEventRecord, event, context->raw_stream);
    if (status == CSL_OK)
        status = CSL_DRIVER(context, cuStreamWaitEvent, next, event, 0);
    CSL_CALL_QUIETLY(context->cuda->driver, cuEventDestroy_v2, event);
    return status;
}

csl_status csl_context_set_stream(csl_context *context, csl_stream *stream) {
    CSL_TRY(csl_context_check_stream(context, stream));
    CSL_ENTER(context, CSL_QUEUES);
    void *raw = csl_stream_raw(stream);
    CSL_TRY(order_before(context, raw));
    CSL_TRY(CSL_SPARSE(context, cusparseSetStream, raw));
    CSL_REPLACE(context->stream, stream);
    context->raw_stream = raw;
    return CSL_OK;
}

csl_status csl_context_stream(csl_context *context, csl_stream **stream) {
    CSL_CLEAR_OUTPUT(stream);
    CSL_ENTER(context, CSL_QUEUES);
    *stream = csl_retain(context->stream);
    return CSL_OK;
}

csl_status csl_read(csl_context *context, nv_address from, void *to, size_t bytes) {
    if (bytes)
        CSL_TRY(CSL_DRIVER(context, cuMemcpyDtoHAsync_v2, to, from, bytes, context->raw_stream));
    return CSL_DRIVER(context, cuStreamSynchronize, context->raw_stream);
}
