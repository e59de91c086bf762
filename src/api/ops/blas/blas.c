/* A cuBLAS context's life and its properties. */
#include "api/ops/blas/blas.h"
#include "api/core/process.h"
#include "base/text.h"
#include "base/version.h"

/* What cuBLAS allocates for a handle on the largest devices. */
#define HANDLE_BYTES ((size_t)64 << 20)

/* cublasDestroy synchronises the CUDA context, so the handle is kept for the next. */
static void destroy(void *object) {
    csl_blas *blas = object;
    csl_spare_give(blas->context->cuda->site, blas->own);
    csl_release(blas->library);
    csl_release(blas->context);
}

static void describe(const void *object, char *text, size_t size) {
    const csl_blas *blas = object;
    if (csl_is_provided(blas->library))
        csl_append(text, size, "on the host");
    else
        csl_append(text, size, "cuBLAS " CSL_VERSION_FORMAT " on device %d, %s handle",
                   CSL_VERSION_PARTS(blas->library->version), blas->context->cuda->home.device,
                   blas->adopted ? "adopted" : "owned");
}

static const struct csl_class blas_class = {"cuBLAS context", destroy, describe};

/* An earlier owner may have changed its settings. Setting the stream also resets the workspace. */
static csl_status take_own_handle(csl_blas *blas) {
    csl_context *context = blas->context;
    csl_library *library = blas->library;
    CSL_TRY(csl_make_room(context, HANDLE_BYTES, &(size_t){0}));
    CSL_TRY(CSL_REQUIRE_ROOM_ONCE(context, CSL_ID_cublasCreate_v2));
    CSL_TRY(csl_spare_take(context->cuda->site, library, CSL_ID_cublasCreate_v2,
                           CSL_ID_cublasDestroy_v2, &blas->own));
    void *handle = blas->own->raw;
    CSL_TRY(CSL_CALL(library, cublasSetPointerMode_v2, handle, NV_CUBLAS_POINTER_MODE_HOST));
    CSL_TRY(CSL_CALL(library, cublasSetMathMode, handle, NV_CUBLAS_DEFAULT_MATH));
    CSL_TRY(CSL_CALL(library, cublasSetAtomicsMode, handle, NV_CUBLAS_ATOMICS_NOT_ALLOWED));
    CSL_TRY(CSL_CALL(library, cublasSetSmCountTarget, handle, 0));
    return CSL_CALL(library, cublasSetStream_v2, handle, context->raw_stream);
}

static csl_status make(csl_context *context, csl_library *library, void *handle, csl_blas **blas) {
    CSL_ENTER(context, CSL_WAITS);
    if (handle)
        CSL_TRY(csl_require_gpu(context->library, "cuBLAS handle"));
    CSL_NEW(csl_blas, made, &blas_class);
    made->context = csl_retain(context);
    made->library = csl_retain(library);
    made->adopted = handle;
    if (!library)
        CSL_TRY(context->cuda->find_library(csl_cublas(),
                                            &(csl_open_options){.beside = context->library},
                                            context->cuda->capability, &made->library));
    CSL_REQUIRE(made->library->component == csl_cublas(), "library is %s, not cuBLAS",
                made->library->component->title);
    CSL_TRY(csl_require_library(context->cuda, made->library, "library"));
    CSL_TRY(csl_guard_exit(made->library));
    if (!handle)
        CSL_TRY(take_own_handle(made));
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

static void *handle_of(const csl_blas *blas) {
    return blas->adopted ? blas->adopted : blas->own->raw;
}

void *csl_blas_raw(const csl_blas *blas) {
    return blas && !csl_require_gpu(blas->library, "cuBLAS handle") ? handle_of(blas) : NULL;
}

int csl_blas_version(const csl_blas *blas) {
    return blas ? blas->library->version : 0;
}

static int nv_mode(bool on_device) {
    return on_device ? NV_CUBLAS_POINTER_MODE_DEVICE : NV_CUBLAS_POINTER_MODE_HOST;
}

csl_status csl_blas_pointer_mode(csl_blas *blas, csl_pointer_mode *mode) {
    CSL_NOT_NULL(mode);
    CSL_BLAS_ENTER(blas, CSL_SETS);
    int current = 0;
    CSL_TRY(CSL_CALL(blas->library, cublasGetPointerMode_v2, handle_of(blas), &current));
    *mode = current == nv_mode(true) ? CSL_POINTER_DEVICE : CSL_POINTER_HOST;
    return CSL_OK;
}

csl_status csl_blas_set_pointer_mode(csl_blas *blas, csl_pointer_mode mode) {
    CSL_REQUIRE_ENUM(mode, CSL_POINTER_DEVICE);
    CSL_BLAS_ENTER(blas, CSL_SETS);
    return CSL_CALL(blas->library, cublasSetPointerMode_v2, handle_of(blas),
                    nv_mode(mode == CSL_POINTER_DEVICE));
}

/* A change of stream drops a handle's workspace for good, so an adopted one is never moved. */
static csl_status choose_handle(struct csl_blas_call *call, csl_blas *blas) {
    void *wanted = blas->context->raw_stream;
    void *stream = NULL;
    call->handle = handle_of(blas);
    CSL_TRY(CSL_CALL(blas->library, cublasGetStream_v2, call->handle, &stream));
    if (stream == wanted)
        return CSL_OK;
    if (!blas->own)
        CSL_TRY(take_own_handle(blas));
    call->handle = blas->own->raw;
    return CSL_CALL(blas->library, cublasSetStream_v2, call->handle, wanted);
}

/* The caller's math mode is for its own calls, and may allow TF32. */
static csl_status keep_precision(struct csl_blas_call *call) {
    CSL_TRY(CSL_CALL(call->library, cublasGetMathMode, call->handle, &call->math_mode));
    int mode = call->math_mode & ~NV_CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
    call->restores_math = mode != NV_CUBLAS_DEFAULT_MATH && mode != NV_CUBLAS_PEDANTIC_MATH;
    if (!call->restores_math)
        return CSL_OK;
    return CSL_CALL(call->library, cublasSetMathMode, call->handle, NV_CUBLAS_DEFAULT_MATH);
}

csl_status csl_blas_prepare(struct csl_blas_call *call, csl_blas *blas, bool device_scalars,
                            unsigned id, int64_t kind) {
    call->library = blas->library;
    CSL_TRY(csl_use_object(blas->context, blas));
    CSL_TRY(choose_handle(call, blas));
    CSL_TRY(CSL_REQUIRE_ROOM_ONCE(blas->context, id, kind, device_scalars));
    if (call->handle == blas->adopted)
        CSL_TRY(keep_precision(call));
    CSL_TRY(CSL_CALL(blas->library, cublasGetPointerMode_v2, call->handle, &call->pointer_mode));
    call->restores_pointers = call->pointer_mode != nv_mode(device_scalars);
    if (!call->restores_pointers)
        return CSL_OK;
    return CSL_CALL(blas->library, cublasSetPointerMode_v2, call->handle, nv_mode(device_scalars));
}

void csl_blas_restore(struct csl_blas_call *call) {
    if (call->restores_pointers)
        CSL_CALL_QUIETLY(call->library, cublasSetPointerMode_v2, call->handle, call->pointer_mode);
    if (call->restores_math)
        CSL_CALL_QUIETLY(call->library, cublasSetMathMode, call->handle, call->math_mode);
}
