/* The functions that the host provides, with a list for each file. */
#ifndef CSL_HOST_FUNCTIONS_H
#define CSL_HOST_FUNCTIONS_H

#include "abi/abi.h"
#include "loader/provided.h"

/* clang-format off */
/* It compiles only if the function has the prototype that src/abi gives the name. */
#define PROVIDES(name, function)                                                                   \
    {CSL_ID_##name, (csl_function)_Generic(function, nv_##name: (function))}

/* For a call that has nothing to do here. That includes each question about a workspace, whose
 * size the safe API starts at 0. */
#define SUCCEEDS(name) {CSL_ID_##name, (csl_function)csl_host_succeed}
/* clang-format on */
int csl_host_succeed(void);

extern const struct csl_provided csl_host_driver[], csl_host_kernels[];
extern const struct csl_provided csl_host_descriptors[], csl_host_products[], csl_host_spgemm[],
    csl_host_solves[], csl_host_conversions[], csl_host_sparse_vectors[];
extern const struct csl_provided csl_host_blas[];

#define CSL_HOST_CUSPARSE_LISTS                                                                    \
    csl_host_descriptors, csl_host_products, csl_host_spgemm, csl_host_solves,                     \
        csl_host_conversions, csl_host_sparse_vectors

#endif
