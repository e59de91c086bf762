#include "api/core/modules.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct module {
    struct module *next;
    unsigned variant;
    void *raw, *function;
};

struct csl_modules {
    struct csl_modules *next;
    csl_library *driver;
    /* A reset keeps a context's address, but not its id. A driver before CUDA 12 has none. */
    bool has_id;
    unsigned long long id;
    unsigned users;
    _Atomic(struct module *) kernels[CSL_KERNEL_COUNT];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* of the list, and of each one's users */
static struct csl_modules *all;

static bool is_same_context(const struct csl_modules *one, const struct csl_modules *other) {
    return one->has_id && other->has_id && one->id == other->id && one->driver == other->driver;
}

csl_status csl_modules_join(csl_library *driver, struct csl_modules **modules) {
    struct csl_modules *made = calloc(1, sizeof *made);
    if (!made)
        return CSL_FAIL_NO_MEMORY();
    made->driver = driver;
    made->has_id = CSL_CALL_QUIETLY(driver, cuCtxGetId, NULL, &made->id) == 0;
    pthread_mutex_lock(&lock);
    struct csl_modules **link = &all;
    while (*link && !is_same_context(*link, made))
        link = &(*link)->next;
    *modules = *link = *link ? *link : made;
    (*modules)->users++;
    pthread_mutex_unlock(&lock);
    if (*modules != made)
        free(made);
    return CSL_OK;
}

void csl_modules_leave(struct csl_modules *modules, bool is_current) {
    pthread_mutex_lock(&lock);
    bool last = --modules->users == 0;
    struct csl_modules **link = &all;
    while (*link != modules)
        link = &(*link)->next;
    *link = last ? modules->next : modules;
    pthread_mutex_unlock(&lock);
    if (!last)
        return;
    for (size_t i = 0; i < CSL_KERNEL_COUNT; i++) {
        for (struct module *module = modules->kernels[i], *next; module; module = next) {
            next = module->next;
            if (is_current)
                CSL_CALL_QUIETLY(modules->driver, cuModuleUnload, module->raw);
            free(module);
        }
    }
    free(modules);
}

static csl_status advise(csl_status status) {
    int code = csl_last_nvidia_code();
    if (status == CSL_ERR_NVIDIA &&
        (code == NV_CUDA_ERROR_INVALID_PTX || code == NV_CUDA_ERROR_JIT_COMPILER_NOT_FOUND ||
         code == NV_CUDA_ERROR_JIT_COMPILATION_DISABLED))
        csl_record_error(status, code,
                         "%s; the driver must be able to compile PTX: install its "
                         "libnvidia-ptxjitcompiler, and leave CUDA_DISABLE_PTX_JIT unset",
                         csl_last_error());
    return status;
}

static csl_status compile(csl_library *driver, enum csl_kernel kernel, struct module *module) {
    char *ptx = csl_kernel_ptx(kernel, module->variant);
    if (!ptx)
        return CSL_FAIL_NO_MEMORY();
    csl_status status = CSL_CALL(driver, cuModuleLoadData, &module->raw, ptx);
    free(ptx);
    CSL_TRY(status);
    status = CSL_CALL(driver, cuModuleGetFunction, &module->function, module->raw,
                      csl_kernel_name(kernel));
    if (!status && module->variant >= K_SHARE)
        status = CSL_CALL(driver, cuFuncSetAttribute, module->function,
                          NV_CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
                          (int)(module->variant / K_SHARE));
    if (status)
        CSL_CALL_QUIETLY(driver, cuModuleUnload, module->raw);
    return status;
}

/* The driver opens its compiler with dlopen, so no lock is held: racing threads each add a module.
 */
static csl_status load(struct csl_modules *modules, enum csl_kernel kernel, unsigned variant,
                       void **function) {
    struct module *module = calloc(1, sizeof *module);
    if (!module)
        return CSL_FAIL_NO_MEMORY();
    module->variant = variant;
    csl_status status = compile(modules->driver, kernel, module);
    if (status) {
        free(module);
        return advise(status);
    }
    *function = module->function;
    while (!atomic_compare_exchange_weak(&modules->kernels[kernel], &module->next, module)) {
    }
    return CSL_OK;
}

csl_status csl_modules_get(struct csl_modules *modules, enum csl_kernel kernel, unsigned variant,
                           void **function) {
    for (struct module *module = modules->kernels[kernel]; module; module = module->next) {
        if (module->variant == variant) {
            *function = module->function;
            return CSL_OK;
        }
    }
    /* So that no capture, ours or another thread's, can forbid the load or be ended by it. */
    int mode = NV_CU_STREAM_CAPTURE_MODE_RELAXED;
    CSL_TRY(CSL_CALL(modules->driver, cuThreadExchangeStreamCaptureMode, &mode));
    csl_status status = load(modules, kernel, variant, function);
    CSL_CALL_QUIETLY(modules->driver, cuThreadExchangeStreamCaptureMode, &mode);
    return status;
}
