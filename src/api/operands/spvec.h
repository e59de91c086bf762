/* The inside of a sparse vector. */
#ifndef CSL_API_SPVEC_H
#define CSL_API_SPVEC_H

#include "api/core/descriptor.h"

#include <csl/spvec.h>

struct csl_spvec {
    struct csl_object object;
    csl_library *library;
    csl_spvec_fields fields;
    /* One more than the indices' write count when they were found valid, and found distinct. */
    _Atomic uint64_t valid_at, distinct_at;
    struct csl_kept lent, own; /* for the caller, who may change it, and for vector operations */
};

/* Fails unless the operand is there, belongs with the context and has valid indices, which must be
 * distinct if asked. It waits if they have to be checked again. */
csl_status csl_check_spvec(csl_context *context, csl_spvec *vector, const char *name,
                           bool distinct);

csl_status csl_spvec_describe(csl_library *library, const csl_spvec_fields *fields,
                              struct csl_descriptor *descriptor);

#endif
