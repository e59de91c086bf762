/* A context's life and its properties. */
#include "api/core/buffer.h"
#include "api/core/scalar.h"
#include "base/text.h"
#include "base/version.h"
#include "loader/defaults.h"
#include "loader/opened.h"

enum { OLDEST_CUSPARSE = CSL_VERSION(11, 7, 5) };

static void destroy(void *object) {
    csl_context *context = object;
    /* First, since freeing memory waits for the work that may still use the handle. */
    for (size_t i = 0; i < CSL_POOL_BLOCKS; i++)
        csl_release(context->pool[i]);
    csl_release(context->scalar_slots);
    csl_release(context->late_row);
    struct csl_visit visit = {0};
    if (context->owns_handle && csl_visit_begin_quietly(&visit, context->cuda))
        CSL_CALL_QUIETLY(context->library, cusparseDestroy, context->handle);
    csl_visit_end(&visit);
    csl_release(context->stream);
    csl_release(context->library);
    csl_release(context->cuda);
}

static void describe(const void *object, char *text, size_t size) {
    const csl_context *context = object;
    csl_append(text, size, "cuSPARSE " CSL_VERSION_FORMAT " on device %d, ",
               CSL_VERSION_PARTS(context->version), context->cuda->device);
    if (context->raw_stream)
        csl_append(text, size, "stream %p", context->raw_stream);
    else
        csl_append(text, size, "default stream");
}

static const struct csl_class context_class = {"context", destroy, describe};

static csl_status choose_cuda(csl_context *context, const csl_context_options *options) {
    csl_cuda *given = options->cuda;
    if (!given && options->stream)
        given = options->stream->cuda;
    context->cuda = csl_retain(given);
    if (given) {
        CSL_REQUIRE(!options->device || options->device == given->device,
                    "options->device is %d, but its cuda or stream is on device %d",
                    options->device, given->device);
        return CSL_OK;
    }
    return context->handle ? csl_cuda_current_or(options->device, &context->cuda)
                           : csl_cuda_create(options->device, &context->cuda);
}

static csl_status choose_library(csl_context *context, csl_library *given) {
    context->library = csl_retain(given);
    if (!given) {
        /* An adopted handle comes from the copy in the process, whatever its version. */
        const csl_open_options wanted = {.min_version = context->handle ? 0 : OLDEST_CUSPARSE};
        CSL_TRY(
            csl_default_for(csl_cusparse(), &wanted, context->cuda->capability, &context->library));
    }
    const csl_library *library = context->library;
    CSL_REQUIRE(library->component == csl_cusparse(), "options->library is %s, not cuSPARSE",
                library->component->title);
    context->version = library->version;
    if (library->version < OLDEST_CUSPARSE)
        return CSL_FAIL(CSL_ERR_VERSION,
                        "%s is cuSPARSE " CSL_VERSION_FORMAT
                        ", but the safe API needs " CSL_VERSION_FORMAT " or newer",
                        library->path, CSL_VERSION_PARTS(library->version),
                        CSL_VERSION_PARTS(OLDEST_CUSPARSE));
    return csl_library_runs_on(library, context->cuda->capability);
}

static csl_status create_handle(csl_context *context) {
    CSL_VISIT(context->cuda);
    CSL_TRY(CSL_CALL(context->library, cusparseCreate, &context->handle));
    context->owns_handle = true;
    return CSL_OK;
}

static csl_status make(void *handle, const csl_context_options *options, csl_context **context) {
    CSL_DEFAULT_OPTIONS(options);
    CSL_NEW(csl_context, made, &context_class);
    made->handle = handle;
    atomic_init(&made->exposed, handle != NULL);
    CSL_TRY(choose_cuda(made, options));
    CSL_TRY(csl_context_check_stream(made, options->stream));
    CSL_TRY(choose_library(made, options->library));
    if (!handle)
        CSL_TRY(create_handle(made));
    if (options->stream)
        CSL_TRY(csl_context_set_stream(made, options->stream));
    CSL_TRY(csl_buffer_create(made, CSL_I8, CSL_SCALAR_SLOTS_SIZE, &made->scalar_slots));
    CSL_TRY(csl_buffer_create(made, CSL_I64, 1, &made->late_row));
    *context = csl_retain(made);
    return CSL_OK;
}

csl_status csl_context_create(const csl_context_options *options, csl_context **context) {
    CSL_CLEAR_OUTPUT(context);
    return make(NULL, options, context);
}

csl_status csl_context_adopt(void *handle, const csl_context_options *options,
                             csl_context **context) {
    CSL_CLEAR_OUTPUT(context);
    CSL_NOT_NULL(handle);
    return make(handle, options, context);
}

void *csl_context_raw(csl_context *context) {
    if (!context || context->given_up)
        return NULL;
    atomic_store(&context->exposed, true);
    return context->handle;
}

csl_status csl_context_give_up(csl_context *context, void **handle) {
    CSL_CLEAR_OUTPUT(handle);
    CSL_ENTER(context, CSL_WAITS);
    CSL_TRY(csl_context_synchronize(context));
    if (context->stream && context->stream->owned)
        CSL_TRY(csl_context_set_stream(context, NULL));
    /* The handle needs its CUDA context after we are gone, so this reference is never dropped. */
    void *kept;
    if (context->cuda->primary)
        CSL_TRY(CSL_DRIVER(context, cuDevicePrimaryCtxRetain, &kept, context->cuda->device));
    context->owns_handle = false;
    context->given_up = true;
    *handle = context->handle;
    return CSL_OK;
}

csl_cuda *csl_context_cuda(const csl_context *context) {
    return context ? context->cuda : NULL;
}

csl_library *csl_context_library(const csl_context *context) {
    return context ? context->library : NULL;
}

int csl_context_version(const csl_context *context) {
    return context ? context->version : 0;
}
