/* cuSPARSE ties an SpMMOp plan to the stream that its handle has when it is made. */
#ifndef CSL_API_BOUND_H
#define CSL_API_BOUND_H

#include "api/core/descriptor.h"

struct csl_bound_plan {
    void *raw;
    csl_stream *stream;                  /* NULL for the default stream */
    struct csl_descriptor owned, handle; /* zero for the caller's plan */
};

/* Makes a handle on a stream, for the plan to be made with. Any thread, in a visit. */
csl_status csl_bound_open(csl_library *library, void *stream, struct csl_bound_plan *plan);

/* Fails if a run could not be part of the present call. */
csl_status csl_bound_check(const csl_context *context, const struct csl_bound_plan *plan);

/* Runs it on its own stream, between the context's earlier and later work. */
csl_status csl_bound_run(csl_context *context, const struct csl_bound_plan *plan, void *workspace);

void csl_bound_free(const csl_context *context, struct csl_bound_plan *plan);

#endif
