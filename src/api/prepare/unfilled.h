/* A narrow CSR result whose number of entries cuSPARSE has yet to find. fields has its sizes. */
#ifndef CSL_API_UNFILLED_H
#define CSL_API_UNFILLED_H

#include "api/operands/spmat.h"

/* Allocates the offsets, and describes a matrix with nothing else. */
csl_status csl_describe_unfilled(csl_context *context, csl_spmat_fields *fields, csl_type type,
                                 struct csl_descriptor *descriptor);

/* Once cuSPARSE has counted: allocates the rest, and points the descriptor at it. */
csl_status csl_allocate_unfilled(csl_context *context, csl_spmat_fields *fields, csl_type type,
                                 const struct csl_descriptor *descriptor);

/* In place of both, for a result whose fields have its number of entries. */
csl_status csl_allocate_counted(csl_context *context, csl_spmat_fields *fields, csl_type type);

#endif
