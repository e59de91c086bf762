/* Collecting what the checking kernels find. */
#ifndef CSL_API_FINDINGS_H
#define CSL_API_FINDINGS_H

#include "api/core/launch.h"

/* A new, zeroed struct k_findings. */
csl_status csl_findings_begin(csl_context *context, csl_buffer **findings);

/* Waits and reads it. *count gets the sum of its counts. */
csl_status csl_findings_end(csl_context *context, const csl_buffer *findings,
                            struct k_findings *found, int64_t *count);

/* If a position was found, fails with the index there and the range that it should lie in. */
csl_status csl_report_index(csl_context *context, k_word found, const csl_buffer *indices,
                            const char *owner, const char *array, int64_t base, int64_t limit);

#endif
