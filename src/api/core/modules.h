/* Our kernels in one CUDA context. Each is a module of its own, which the driver compiles when the
 * kernel is first needed. */
#ifndef CSL_API_MODULES_H
#define CSL_API_MODULES_H

#include "api/core/ptx.h"
#include "kernels/product.h"
#include "loader/call.h"

struct csl_modules;

/* Those of the thread's current CUDA context, which all its users share. Any thread. */
csl_status csl_modules_join(csl_library *driver, struct csl_modules **modules);

/* The last to leave unloads them, if their CUDA context could be made current. */
void csl_modules_leave(struct csl_modules *modules, bool is_current);

/* Loads a variant of a kernel unless it is loaded. Their CUDA context must be current. Any thread.
 */
csl_status csl_modules_get(struct csl_modules *modules, enum csl_kernel kernel, unsigned variant,
                           void **function);

#endif
