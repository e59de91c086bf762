#include "api/operands/findings.h"

csl_status csl_findings_begin(csl_context *context, csl_buffer **findings) {
    CSL_TRY(csl_allocate(context, CSL_I8, sizeof(struct k_findings), findings));
    return csl_buffer_zero(context, *findings);
}

csl_status csl_findings_end(csl_context *context, const csl_buffer *findings,
                            struct k_findings *found, int64_t *count) {
    CSL_TRY(csl_read(context, findings->address, found, sizeof *found));
    k_word sum = 0;
    for (size_t i = 0; i < K_SLOTS; i++)
        sum += found->slots[i].count;
    *count = (int64_t)sum;
    return CSL_OK;
}

csl_status csl_report_index(csl_context *context, k_word found, const csl_buffer *indices,
                            const char *owner, const char *array, int64_t base, int64_t limit) {
    if (!found)
        return CSL_OK;
    int64_t index = 0;
    CSL_TRY(csl_read_index(context, indices, (int64_t)~found, &index));
    return CSL_FAIL(CSL_ERR_STRUCTURE,
                    "in %s, %s[%llu] is %" PRId64 ", but must be from %" PRId64 " to %" PRId64 "%s",
                    owner, array, ~found, index, base, base + limit - 1,
                    index == limit - base * limit ? "; is the base right?" : "");
}
