#include "api/core/cuda.h"
#include "base/text.h"

#include <csl/context.h>

/* CU_STREAM_PER_THREAD names another stream on each thread, and a context may move between them. */
#define PER_THREAD_STREAM ((void *)2)

/* The driver lets the stream's queued work finish. */
static void destroy(void *object) {
    csl_stream *stream = object;
    CSL_VISIT_VARIABLE visit = {0};
    if (stream->owned && csl_visit_begin_quietly(&visit, stream->cuda))
        CSL_CALL_QUIETLY(stream->cuda->driver, cuStreamDestroy_v2, stream->raw);
    csl_visit_end(&visit);
    csl_release(stream->cuda);
}

static void describe(const void *object, char *text, size_t size) {
    const csl_stream *stream = object;
    csl_append(text, size, "%s %p on device %d", stream->owned ? "owned" : "borrowed", stream->raw,
               stream->cuda->device);
}

static const struct csl_class stream_class = {"stream", destroy, describe};

csl_status csl_stream_wrap(csl_cuda *cuda, void *raw, csl_stream **stream) {
    CSL_REQUIRE(raw != PER_THREAD_STREAM, "the stream is the per-thread default stream, which "
                                          "cannot follow a context between threads; create one");
    CSL_NEW(csl_stream, made, &stream_class);
    made->cuda = csl_retain(cuda);
    made->raw = raw;
    *stream = csl_retain(made);
    return CSL_OK;
}

csl_status csl_stream_create(csl_cuda *cuda, csl_stream **stream) {
    CSL_CLEAR_OUTPUT(stream);
    CSL_NOT_NULL(cuda);
    CSL_VISIT(cuda);
    CSL_AUTO csl_stream *made = NULL;
    CSL_TRY(csl_stream_wrap(cuda, NULL, &made));
    CSL_TRY(CSL_CALL(cuda->driver, cuStreamCreate, &made->raw, NV_CU_STREAM_NON_BLOCKING));
    made->owned = true;
    *stream = csl_retain(made);
    return CSL_OK;
}

csl_status csl_stream_borrow(csl_cuda *cuda, void *cu_stream, csl_stream **stream) {
    CSL_CLEAR_OUTPUT(stream);
    CSL_NOT_NULL(cuda);
    CSL_VISIT(cuda);
    void *owner = NULL;
    CSL_TRY(CSL_CALL(cuda->driver, cuStreamGetCtx, cu_stream, &owner));
    CSL_REQUIRE(owner == cuda->raw, "cu_stream belongs to another CUDA context");
    return csl_stream_wrap(cuda, cu_stream, stream);
}

csl_status csl_stream_synchronize(csl_stream *stream) {
    CSL_NOT_NULL(stream);
    CSL_VISIT(stream->cuda);
    return CSL_CALL(stream->cuda->driver, cuStreamSynchronize, stream->raw);
}

void *csl_stream_raw(const csl_stream *stream) {
    return stream ? stream->raw : NULL;
}
