/* Errors that only the data show, during a run. */
#ifndef CSL_API_LATE_H
#define CSL_API_LATE_H

#include "api/core/context.h"

/* For a plan that may have one to report. */
csl_status csl_prepare_late(csl_context *context);

/* Reports and clears a late error. It waits only if there can be one. */
csl_status csl_report_late(csl_context *context);

#endif
