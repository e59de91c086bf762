#include "api/core/visit.h"
#include "api/core/process.h"

void csl_home_identify(struct csl_home *home) {
    unsigned long long id;
    home->id = CSL_CALL_QUIETLY(home->driver, cuCtxGetId, home->raw, &id) ? 0 : id + 1;
}

bool csl_is_inherited(const struct csl_home *home) {
    return home->forks != csl_forks();
}

static bool was_reset(const struct csl_home *home) {
    if (!home->id)
        return false;
    unsigned long long id;
    int code = CSL_CALL_QUIETLY(home->driver, cuCtxGetId, home->raw, &id);
    return code ? code == NV_CUDA_ERROR_CONTEXT_IS_DESTROYED : id + 1 != home->id;
}

/* Gives the driver's code, or -1 if the process is no place for CUDA. */
static int open_visit(struct csl_visit *visit, const struct csl_home *home) {
    csl_library *driver = home->driver;
    if (csl_is_inherited(home) || !csl_pass_gate())
        return -1;
    void *current = NULL;
    CSL_CALL_QUIETLY(driver, cuCtxGetCurrent, &current);
    bool pushes = current != home->raw;
    int code = pushes ? CSL_CALL_QUIETLY(driver, cuCtxPushCurrent_v2, home->raw) : 0;
    if (code) {
        csl_leave_gate();
        return code;
    }
    *visit = (struct csl_visit){driver, pushes, was_reset(home), NV_CU_STREAM_CAPTURE_MODE_RELAXED};
    CSL_CALL_QUIETLY(driver, cuThreadExchangeStreamCaptureMode, &visit->capture_mode);
    return 0;
}

csl_status csl_visit_begin(struct csl_visit *visit, const struct csl_home *home) {
    int code = open_visit(visit, home);
    if (code > 0)
        return csl_nvidia_failure(home->driver, CSL_ID_cuCtxPushCurrent_v2, code);
    if (code && csl_is_inherited(home))
        return CSL_FAIL(CSL_ERR_FORKED, "this object was made before a fork, and does not work in "
                                        "the child; fork first, or exec");
    if (code)
        return CSL_FAIL(CSL_ERR_NO_DRIVER, "another thread is ending the process");
    if (visit->stale)
        return CSL_FAIL(CSL_ERR_STALE, "the device was reset after this object was made; release "
                                       "it, and make a new context and new objects");
    return CSL_OK;
}

bool csl_visit_begin_quietly(struct csl_visit *visit, const struct csl_home *home) {
    return open_visit(visit, home) == 0 && !visit->stale;
}

void csl_visit_end(struct csl_visit *visit) {
    if (!visit->driver)
        return;
    void *popped;
    CSL_CALL_QUIETLY(visit->driver, cuThreadExchangeStreamCaptureMode, &visit->capture_mode);
    if (visit->pushed)
        CSL_CALL_QUIETLY(visit->driver, cuCtxPopCurrent_v2, &popped);
    csl_leave_gate();
    visit->driver = NULL;
}
