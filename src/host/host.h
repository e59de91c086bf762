/* The host device: the CPU's stand-in for the driver, cuSPARSE and cuBLAS. It has only the calls
 * that the safe API makes, and trusts their arguments, which the safe API has checked. */
#ifndef CSL_HOST_H
#define CSL_HOST_H

#include <csl/library.h>
#include <limits.h>

/* Later than every release, so it has all their functions and none of their defects. */
enum { CSL_HOST_VERSION = INT_MAX };

/* The host's library for the driver, cuSPARSE or cuBLAS. With another version than its own, it has
 * the functions of that release, and the safe API takes that release's routes. */
csl_status csl_host_library(const csl_component *component, int version, csl_library **library);

/* Its CUcontext is the address of a csl_parallel. This one has no function, and stands for the
 * memory that all share. */
void *csl_host_space(void);
size_t csl_host_memory(void);

#endif
