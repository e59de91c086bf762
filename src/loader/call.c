#include "loader/call.h"
#include "loader/opened.h"

csl_function csl_find_function(csl_library *library, unsigned id) {
    csl_function function = NULL;
    if (csl_library_has(library, csl_symbol_name(library->component, id)))
        csl_library_resolve(library, id, 0, &function);
    return function;
}

static csl_status status_of(unsigned id, int code) {
    if (id > CSL_IDS_NVRTC)
        return CSL_ERR_NVIDIA;
    if (id > CSL_IDS_DRIVER)
        return code == NV_CUDA_ERROR_OUT_OF_MEMORY ? CSL_ERR_NO_DEVICE_MEMORY : CSL_ERR_NVIDIA;
    bool blas = id > CSL_IDS_CUBLAS;
    if (code == (blas ? NV_CUBLAS_STATUS_ALLOC_FAILED : NV_CUSPARSE_STATUS_ALLOC_FAILED))
        return CSL_ERR_NO_DEVICE_MEMORY;
    if (code == (blas ? NV_CUBLAS_STATUS_NOT_SUPPORTED : NV_CUSPARSE_STATUS_NOT_SUPPORTED))
        return CSL_ERR_UNSUPPORTED;
    return CSL_ERR_NVIDIA;
}

static const char *text_of(csl_library *library, unsigned id, int code) {
    const char *text = NULL;
    if (id > CSL_IDS_DRIVER && id < CSL_IDS_NVRTC) {
        CSL_CALL_QUIETLY(library, cuGetErrorString, code, &text);
    } else if (id < CSL_IDS_PRIVATE) {
        unsigned asked =
            id > CSL_IDS_CUBLAS ? CSL_ID_cublasGetStatusString : CSL_ID_cusparseGetErrorString;
        csl_function describe = csl_function_or_null(library, asked);
        text = describe ? ((const char *(*)(int))describe)(code) : NULL;
    }
    return text ? text : "error";
}

csl_status csl_nvidia_failure(csl_library *library, unsigned id, int code) {
    csl_status status = status_of(id, code);
    csl_record_error(status, code, "%s failed: %s (%s code %d)",
                     csl_symbol_name(library->component, id), text_of(library, id, code),
                     library->component->title, code);
    return status;
}
