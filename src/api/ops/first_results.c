/* The functions with a result, as binaries built against 0.1.0 call them: there any buffer in
 * *result asks for the device. */
#include "api/core/scalar.h"

#include <csl/blas.h>
#include <csl/spvec.h>

#undef csl_blas_dot
#undef csl_blas_nrm2
#undef csl_blas_asum
#undef csl_blas_iamax
#undef csl_spvec_dot

#define RESULT                                                                                     \
    (result && csl_buffer_of(*result) ? (csl_scalar[]){csl_on_device(csl_buffer_of(*result))}      \
                                      : result)

#define FORWARD(name, parameters, ...)                                                             \
    CSL_API csl_status name parameters;                                                            \
    csl_status name parameters {                                                                   \
        return name##_v2(__VA_ARGS__);                                                             \
    }

/* clang-format off */
#define OF_ONE (csl_blas *blas, csl_dnvec *x, csl_scalar *result, const csl_strides *strides)
FORWARD(csl_blas_nrm2, OF_ONE, blas, x, RESULT, strides)
FORWARD(csl_blas_asum, OF_ONE, blas, x, RESULT, strides)
FORWARD(csl_blas_iamax, OF_ONE, blas, x, RESULT, strides)
FORWARD(csl_blas_dot, (csl_blas *blas, csl_op op, csl_dnvec *x, csl_dnvec *y, csl_scalar *result,
                       const csl_strides *strides), blas, op, x, y, RESULT, strides)
FORWARD(csl_spvec_dot, (csl_context *context, csl_op op, csl_spvec *x, csl_dnvec *y,
                        csl_scalar *result), context, op, x, y, RESULT)
/* clang-format on */
