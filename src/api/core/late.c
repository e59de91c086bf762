#include "api/core/late.h"
#include "api/core/buffer.h"

csl_status csl_prepare_late(csl_context *context) {
    return context->late_row ? CSL_OK : csl_buffer_create(context, CSL_I64, 1, &context->late_row);
}

csl_status csl_report_late(csl_context *context) {
    if (!context->late_armed)
        return CSL_OK;
    k_word found = 0;
    CSL_TRY(csl_read(context, context->late_row->address, &found, sizeof found));
    if (found)
        CSL_TRY(csl_buffer_zero(context, context->late_row));
    context->late_reports += found != 0;
    /* A graph can be replayed at any time. */
    context->late_armed = context->late_in_graph;
    if (found)
        return CSL_FAIL(CSL_ERR_SINGULAR,
                        "an earlier triangular solve met a zero on the diagonal of A, in row %llu; "
                        "its result is not valid",
                        ~found);
    return CSL_OK;
}

csl_status csl_context_synchronize(csl_context *context) {
    CSL_ENTER(context, CSL_WAITS);
    CSL_TRY(csl_wait(context));
    return csl_report_late(context);
}
