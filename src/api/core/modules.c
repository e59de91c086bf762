#include "api/core/modules.h"
#include "api/core/heap.h"

#include <stdlib.h>

struct module {
    struct module *next;
    unsigned variant;
    void *raw, *function;
};

void csl_modules_unload(struct csl_modules *modules, csl_library *driver) {
    for (size_t i = 0; i < CSL_KERNEL_COUNT; i++) {
        for (struct module *module = modules->kernels[i], *next; module; module = next) {
            next = module->next;
            if (driver)
                CSL_CALL_QUIETLY(driver, cuModuleUnload, module->raw);
            free(module);
        }
    }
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
static csl_status load(struct csl_modules *modules, const struct csl_home *home,
                       enum csl_kernel kernel, unsigned variant, void **function) {
    struct module *module = calloc(1, sizeof *module);
    if (!module)
        return CSL_FAIL_NO_MEMORY();
    module->variant = variant;
    csl_status status = compile(home->driver, kernel, module);
    if (status == CSL_ERR_NO_DEVICE_MEMORY) {
        csl_trim_heaps(home);
        status = compile(home->driver, kernel, module);
    }
    if (status) {
        free(module);
        return advise(status);
    }
    *function = module->function;
    while (!atomic_compare_exchange_weak(&modules->kernels[kernel], &module->next, module)) {
    }
    return CSL_OK;
}

csl_status csl_modules_get(struct csl_modules *modules, const struct csl_home *home,
                           enum csl_kernel kernel, unsigned variant, void **function) {
    for (struct module *module = modules->kernels[kernel]; module; module = module->next) {
        if (module->variant == variant) {
            *function = module->function;
            return CSL_OK;
        }
    }
    return load(modules, home, kernel, variant, function);
}
