#include "api/core/cuda.h"
#include "base/text.h"

#include <csl/context.h>

/* The driver lets the stream's queued work finish. */
static void destroy(void *object) {
    csl_stream *stream = object;
    CSL_VISIT_VARIABLE visit = {0};
    if (stream->owned && csl_visit_begin_quietly(&visit, &stream->cuda->home))
        CSL_CALL_QUIETLY(stream->cuda->home.driver, cuStreamDestroy_v2, stream->raw);
    csl_visit_end(&visit);
    csl_release(stream->cuda);
}

static void describe(const void *object, char *text, size_t size) {
    const csl_stream *stream = object;
    csl_append(text, size, "%s %p on %s", stream->owned ? "owned" : "borrowed", stream->raw,
               stream->cuda->place);
}

static const struct csl_class stream_class = {"stream", destroy, describe};

csl_status csl_stream_wrap(csl_cuda *cuda, void *raw, csl_stream **stream) {
    CSL_NEW(csl_stream, made, &stream_class);
    made->cuda = csl_retain(cuda);
    made->raw = raw;
    *stream = csl_retain(made);
    return CSL_OK;
}

csl_status csl_stream_create(csl_cuda *cuda, csl_stream **stream) {
    CSL_CLEAR_OUTPUT(stream);
    CSL_NOT_NULL(cuda);
    CSL_VISIT(&cuda->home);
    CSL_AUTO csl_stream *made = NULL;
    CSL_TRY(csl_stream_wrap(cuda, NULL, &made));
    CSL_TRY(CSL_CALL(cuda->home.driver, cuStreamCreate, &made->raw, NV_CU_STREAM_NON_BLOCKING));
    made->owned = true;
    *stream = csl_retain(made);
    return CSL_OK;
}

/* The names of the default streams mean those of whichever CUDA context is current. A question
 * about one could end a capture. */
static bool is_a_default(const void *raw) {
    return (uintptr_t)raw <= (uintptr_t)CSL_PER_THREAD_STREAM;
}

bool csl_is_green(const csl_cuda *cuda, void *stream) {
    void *green = NULL;
    if (is_a_default(stream))
        return cuda->home.raw != cuda->space.raw;
    return CSL_CALL_QUIETLY(cuda->home.driver, cuStreamGetGreenCtx, stream, &green) == 0 && green;
}

static csl_status check_owner(const csl_cuda *cuda, void *raw) {
    struct csl_home owner = cuda->home;
    struct csl_home space = cuda->space;
    owner.id = 0;
    CSL_TRY(CSL_CALL(owner.driver, cuStreamGetCtx, raw, &owner.raw));
    if (owner.raw != cuda->home.raw)
        CSL_TRY(csl_find_space(&owner, raw, &space));
    CSL_REQUIRE(csl_is_same_home(&space, &cuda->space),
                "cu_stream belongs to another CUDA context");
    return CSL_OK;
}

csl_status csl_stream_borrow(csl_cuda *cuda, void *cu_stream, csl_stream **stream) {
    CSL_CLEAR_OUTPUT(stream);
    CSL_NOT_NULL(cuda);
    CSL_TRY(csl_require_gpu(cuda->home.driver, "CUDA streams or graphs"));
    CSL_VISIT(&cuda->home);
    if (!is_a_default(cu_stream))
        CSL_TRY(check_owner(cuda, cu_stream));
    return csl_stream_wrap(cuda, cu_stream, stream);
}

csl_status csl_stream_synchronize(csl_stream *stream) {
    CSL_NOT_NULL(stream);
    CSL_VISIT(&stream->cuda->home);
    return CSL_CALL(stream->cuda->home.driver, cuStreamSynchronize, stream->raw);
}

void *csl_stream_raw(const csl_stream *stream) {
    return stream ? stream->raw : NULL;
}
