#include "api/core/descriptor.h"

void csl_descriptor_free(struct csl_descriptor *descriptor) {
    if (!descriptor->raw)
        return;
    csl_function destroy = csl_function_or_null(descriptor->library, descriptor->destroy);
    if (destroy)
        ((nv_cusparseDestroySpMat)destroy)(descriptor->raw);
    descriptor->raw = NULL;
}

void csl_descriptor_free_on(const csl_context *context, struct csl_descriptor *descriptor,
                            bool is_used_by_work) {
    CSL_VISIT_VARIABLE visit = {0};
    if (!descriptor->raw || !csl_visit_begin_quietly(&visit, &context->cuda->home))
        return;
    if (is_used_by_work)
        csl_timeline_wait(context->timeline, csl_timeline_now(context->timeline));
    csl_descriptor_free(descriptor);
}

void **csl_descriptor_reset(struct csl_descriptor *descriptor, csl_library *library,
                            unsigned destroy) {
    csl_descriptor_free(descriptor);
    *descriptor = (struct csl_descriptor){NULL, library, destroy};
    return &descriptor->raw;
}

void *csl_keep_descriptor(struct csl_kept *slot, struct csl_descriptor *made) {
    void *kept = NULL;
    if (!atomic_compare_exchange_strong(&slot->raw, &kept, made->raw))
        return kept;
    kept = made->raw;
    made->raw = NULL;
    return kept;
}

void csl_drop_descriptor(struct csl_kept *slot, csl_library *library, unsigned destroy) {
    csl_descriptor_free(
        &(struct csl_descriptor){atomic_exchange(&slot->raw, NULL), library, destroy});
}
