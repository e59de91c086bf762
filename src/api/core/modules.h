/* Our kernels in one CUDA context. Each is a module of its own, which the driver compiles when the
 * kernel is first needed. */
#ifndef CSL_API_MODULES_H
#define CSL_API_MODULES_H

#include "kernels/kernels.h"
#include "loader/call.h"

enum csl_kernel {
#define K_KERNEL(name, ...) CSL_KERNEL_##name,
#include "kernels/kernels.def"
#undef K_KERNEL
    CSL_KERNEL_COUNT
};

struct csl_modules;

/* Those of the thread's current CUDA context, which all its users share. Any thread. */
csl_status csl_modules_join(csl_library *driver, struct csl_modules **modules);

/* The last to leave unloads them, if their CUDA context could be made current. */
void csl_modules_leave(struct csl_modules *modules, bool is_current);

/* Loads the kernel unless it is loaded. Their CUDA context must be current. Any thread. */
csl_status csl_modules_get(struct csl_modules *modules, enum csl_kernel kernel, void **function);

#endif
