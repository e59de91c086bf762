#include "api/ops/spmm_op/bound.h"

csl_status csl_bound_open(csl_library *library, void *stream, struct csl_bound_plan *plan) {
    CSL_TRY(CSL_CALL(library, cusparseCreate, CSL_INTO(&plan->handle, library, cusparseDestroy)));
    return CSL_CALL(library, cusparseSetStream, plan->handle.raw, stream);
}

csl_status csl_bound_check(const csl_context *context, const struct csl_bound_plan *plan) {
    CSL_REQUIRE(!plan->raw || csl_stream_raw(plan->stream) || !context->capturing,
                "the adopted plan is tied to the default stream, which cannot be captured; make it "
                "while the context has another");
    return CSL_OK;
}

csl_status csl_bound_run(csl_context *context, const struct csl_bound_plan *plan, void *workspace) {
    void *stream = csl_stream_raw(plan->stream);
    CSL_TRY(csl_pass_baton(context, context->raw_stream, stream));
    csl_status status = CSL_CALL(context->library, cusparseSpMMOp, plan->raw, workspace);
    CSL_TRY(csl_pass_baton(context, stream, context->raw_stream));
    return status;
}

void csl_bound_free(const csl_context *context, struct csl_bound_plan *plan) {
    csl_descriptor_free_on(context, &plan->owned, true);
    csl_descriptor_free_on(context, &plan->handle, false);
    csl_release(plan->stream);
}
