#include "api/core/cuda.h"
#include "base/text.h"

#include <csl/context.h>
#include <csl/gpu.h>
#include <pthread.h>

/* Cheaper on every call than getpid. glibc drops the handler when our module is unloaded. */
static atomic_uint forks;
static atomic_bool counting_forks;

static void count_fork(void) {
    atomic_fetch_add(&forks, 1);
}

static bool is_inherited(const csl_cuda *cuda) {
    return cuda->forks != atomic_load_explicit(&forks, memory_order_relaxed);
}

csl_status csl_visit_begin(struct csl_visit *visit, csl_cuda *cuda) {
    if (is_inherited(cuda))
        return CSL_FAIL(CSL_ERR_FORKED, "this object was made before a fork, and CUDA does not "
                                        "work in the child; fork first, or exec");
    void *current = NULL;
    CSL_TRY(CSL_CALL(cuda->driver, cuCtxGetCurrent, &current));
    if (current != cuda->raw) {
        CSL_TRY(CSL_CALL(cuda->driver, cuCtxPushCurrent_v2, cuda->raw));
        visit->pushed = cuda;
    }
    return CSL_OK;
}

bool csl_visit_begin_quietly(struct csl_visit *visit, csl_cuda *cuda) {
    if (!cuda || is_inherited(cuda) ||
        CSL_CALL_QUIETLY(cuda->driver, cuCtxPushCurrent_v2, cuda->raw) != 0)
        return false;
    visit->pushed = cuda;
    return true;
}

void csl_visit_end(struct csl_visit *visit) {
    void *popped;
    if (visit->pushed)
        CSL_CALL_QUIETLY(visit->pushed->driver, cuCtxPopCurrent_v2, &popped);
    visit->pushed = NULL;
}

static void destroy(void *object) {
    csl_cuda *cuda = object;
    struct csl_visit visit = {0};
    /* In a child, the lock of the modules may be held by a thread that is not there. */
    if (cuda->modules && !is_inherited(cuda))
        csl_modules_leave(cuda->modules, csl_visit_begin_quietly(&visit, cuda));
    csl_visit_end(&visit);
    if (cuda->primary && !is_inherited(cuda))
        CSL_CALL_QUIETLY(cuda->driver, cuDevicePrimaryCtxRelease_v2, cuda->device);
    csl_release(cuda->driver);
}

static void describe(const void *object, char *text, size_t size) {
    const csl_cuda *cuda = object;
    csl_append(text, size, "%s %p on device %d, compute capability %d.%d",
               cuda->primary ? "primary" : "adopted", cuda->raw, cuda->device,
               cuda->capability / 10, cuda->capability % 10);
}

static const struct csl_class cuda_class = {"CUDA context", destroy, describe};

static csl_status start(csl_cuda *cuda) {
    /* Racing threads may each add a handler, which does no harm. */
    if (!atomic_load(&counting_forks) && pthread_atfork(NULL, NULL, count_fork) != 0)
        return CSL_FAIL_NO_MEMORY();
    atomic_store(&counting_forks, true);
    cuda->forks = atomic_load(&forks);
    return csl_driver_start(&cuda->driver);
}

static csl_status prepare(csl_cuda *cuda) {
    CSL_VISIT(cuda);
    csl_device_info info;
    CSL_TRY(CSL_CALL(cuda->driver, cuCtxGetDevice, &cuda->device));
    CSL_TRY(csl_device_query(cuda->device, &info));
    cuda->capability = info.capability;
    CSL_TRY(csl_modules_join(cuda->driver, &cuda->modules));
    /* A driver that cannot compile must fail here, where callers choose their path. Nearly every
     * program needs this kernel. */
    void *function;
    return csl_modules_get(cuda->modules, CSL_KERNEL_check_structure, 0, &function);
}

csl_status csl_cuda_create(int device, csl_cuda **cuda) {
    CSL_CLEAR_OUTPUT(cuda);
    csl_device_info info;
    CSL_TRY(csl_device_query(device, &info));
    CSL_NEW(csl_cuda, made, &cuda_class);
    CSL_TRY(start(made));
    CSL_TRY(CSL_CALL(made->driver, cuDeviceGet, &made->device, device));
    CSL_TRY(CSL_CALL(made->driver, cuDevicePrimaryCtxRetain, &made->raw, made->device));
    made->primary = true;
    CSL_TRY(prepare(made));
    *cuda = csl_retain(made);
    return CSL_OK;
}

csl_status csl_cuda_adopt(void *cu_context, csl_cuda **cuda) {
    CSL_CLEAR_OUTPUT(cuda);
    CSL_NEW(csl_cuda, made, &cuda_class);
    CSL_TRY(start(made));
    made->raw = cu_context;
    if (!made->raw)
        CSL_TRY(CSL_CALL(made->driver, cuCtxGetCurrent, &made->raw));
    CSL_REQUIRE(made->raw, "cu_context is NULL, and this thread has no current CUDA context");
    CSL_TRY(prepare(made));
    *cuda = csl_retain(made);
    return CSL_OK;
}

csl_status csl_cuda_current_or(int device, csl_cuda **cuda) {
    CSL_AUTO csl_library *driver = NULL;
    void *current = NULL;
    CSL_TRY(csl_driver_start(&driver));
    CSL_TRY(CSL_CALL(driver, cuCtxGetCurrent, &current));
    return current ? csl_cuda_adopt(current, cuda) : csl_cuda_create(device, cuda);
}

void *csl_cuda_raw(const csl_cuda *cuda) {
    return cuda ? cuda->raw : NULL;
}

int csl_cuda_device(const csl_cuda *cuda) {
    return cuda ? cuda->device : -1;
}
