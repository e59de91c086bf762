/* Our kernels, and their PTX. */
#ifndef CSL_API_PTX_H
#define CSL_API_PTX_H

enum csl_kernel {
#define K_KERNEL(name, ...) CSL_KERNEL_##name,
#include "kernels/kernels.def"
#undef K_KERNEL
#define K_TUNED(name, ...) CSL_KERNEL_##name,
#include "kernels/tuned.def"
#undef K_TUNED
    CSL_KERNEL_COUNT
};

const char *csl_kernel_name(enum csl_kernel kernel);

/* A module with just this kernel, for the caller to free. NULL if memory ran out. */
char *csl_kernel_ptx(enum csl_kernel kernel, unsigned variant);

#endif
