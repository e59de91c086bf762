/* A cuBLAS context's life and its properties. */
#include "api/ops/blas/blas.h"
#include "base/text.h"
#include "base/version.h"
#include "loader/defaults.h"
#include "loader/opened.h"

static void destroy(void *object) {
    csl_blas *blas = object;
    struct csl_visit visit = {0};
    /* cublasDestroy waits for the device. */
    if (blas->owns_handle && csl_visit_begin_quietly(&visit, blas->context->cuda))
        CSL_CALL_QUIETLY(blas->library, cublasDestroy_v2, blas->handle);
    csl_visit_end(&visit);
    csl_release(blas->library);
    csl_release(blas->context);
}

static void describe(const void *object, char *text, size_t size) {
    const csl_blas *blas = object;
    csl_append(text, size, "cuBLAS " CSL_VERSION_FORMAT " on device %d, %s handle",
               CSL_VERSION_PARTS(blas->library->version), blas->context->cuda->device,
               blas->owns_handle ? "owned" : "adopted");
}

static const struct csl_class blas_class = {"cuBLAS context", destroy, describe};

static csl_status make(csl_context *context, csl_library *library, void *handle, csl_blas **blas) {
    CSL_ENTER(context, CSL_WAITS);
    CSL_NEW(csl_blas, made, &blas_class);
    made->context = csl_retain(context);
    made->library = csl_retain(library);
    made->handle = handle;
    if (!library)
        CSL_TRY(csl_default_for(csl_cublas(), &(csl_open_options){.beside = context->library},
                                context->cuda->capability, &made->library));
    CSL_REQUIRE(made->library->component == csl_cublas(), "library is %s, not cuBLAS",
                made->library->component->title);
    if (!handle) {
        CSL_TRY(CSL_CALL(made->library, cublasCreate_v2, &made->handle));
        made->owns_handle = true;
    }
    CSL_TRY(CSL_CALL(made->library, cublasSetStream_v2, made->handle, context->raw_stream));
    *blas = csl_retain(made);
    return CSL_OK;
}

csl_status csl_blas_create(csl_context *context, csl_library *library, csl_blas **blas) {
    CSL_CLEAR_OUTPUT(blas);
    return make(context, library, NULL, blas);
}

csl_status csl_blas_adopt(csl_context *context, csl_library *library, void *handle,
                          csl_blas **blas) {
    CSL_CLEAR_OUTPUT(blas);
    CSL_NOT_NULL(handle);
    return make(context, library, handle, blas);
}

void *csl_blas_raw(const csl_blas *blas) {
    return blas ? blas->handle : NULL;
}

int csl_blas_version(const csl_blas *blas) {
    return blas ? blas->library->version : 0;
}

static int nv_mode(bool on_device) {
    return on_device ? NV_CUBLAS_POINTER_MODE_DEVICE : NV_CUBLAS_POINTER_MODE_HOST;
}

csl_status csl_blas_pointer_mode(csl_blas *blas, csl_pointer_mode *mode) {
    CSL_NOT_NULL(mode);
    CSL_BLAS_ENTER(blas, CSL_QUEUES);
    int current = 0;
    CSL_TRY(CSL_CALL(blas->library, cublasGetPointerMode_v2, blas->handle, &current));
    *mode = current == nv_mode(true) ? CSL_POINTER_DEVICE : CSL_POINTER_HOST;
    return CSL_OK;
}

csl_status csl_blas_set_pointer_mode(csl_blas *blas, csl_pointer_mode mode) {
    CSL_REQUIRE_ENUM(mode, CSL_POINTER_DEVICE);
    CSL_BLAS_ENTER(blas, CSL_QUEUES);
    return CSL_CALL(blas->library, cublasSetPointerMode_v2, blas->handle,
                    nv_mode(mode == CSL_POINTER_DEVICE));
}

csl_status csl_blas_prepare(struct csl_blas_call *call, csl_blas *blas, bool device_scalars) {
    /* Setting the stream resets cuBLAS's workspace, so it is done only when it differs. */
    void *stream = NULL;
    CSL_TRY(CSL_CALL(blas->library, cublasGetStream_v2, blas->handle, &stream));
    if (stream != blas->context->raw_stream)
        CSL_TRY(
            CSL_CALL(blas->library, cublasSetStream_v2, blas->handle, blas->context->raw_stream));
    CSL_TRY(CSL_CALL(blas->library, cublasGetPointerMode_v2, blas->handle, &call->callers_mode));
    if (call->callers_mode == nv_mode(device_scalars))
        return CSL_OK;
    call->changed = blas;
    return CSL_CALL(blas->library, cublasSetPointerMode_v2, blas->handle, nv_mode(device_scalars));
}

void csl_blas_restore(struct csl_blas_call *call) {
    if (call->changed)
        CSL_CALL_QUIETLY(call->changed->library, cublasSetPointerMode_v2, call->changed->handle,
                         call->callers_mode);
}
