/* The caller's say in what is kept between calls. */
#include "api/core/cuda.h"
#include "api/core/holds.h"

void csl_give_back_memory(const csl_cuda *cuda) {
    csl_collect();
    csl_trim_heaps(&cuda->home);
}

size_t csl_cuda_cached(const csl_cuda *cuda) {
    return cuda ? csl_heap_cached(cuda->site->heap) : 0;
}

csl_status csl_cuda_set_cache_limit(csl_cuda *cuda, size_t bytes) {
    CSL_NOT_NULL(cuda);
    CSL_VISIT(&cuda->home);
    csl_heap_set_limit(cuda->site->heap, bytes);
    csl_heap_settle(cuda->site->heap);
    return CSL_OK;
}

csl_status csl_cuda_trim(csl_cuda *cuda) {
    CSL_NOT_NULL(cuda);
    CSL_VISIT(&cuda->home);
    csl_give_back_memory(cuda);
    return CSL_OK;
}

void csl_cuda_keep_nothing(csl_cuda *cuda) {
    if (cuda)
        atomic_store(&cuda->site->keeps_nothing, true);
}
