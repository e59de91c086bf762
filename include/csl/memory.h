/* Where device memory comes from, and what is kept between calls.
 *
 * Released memory goes to a cache that all contexts in one CUDA context share. A context reuses it
 * in the order of its stream, and another only once the work on it is done. The caches of a device
 * are emptied before a call reports CSL_ERR_NO_DEVICE_MEMORY. */
#ifndef CSL_MEMORY_H
#define CSL_MEMORY_H

#include <csl/types.h>

CSL_BEGIN_DECLS

/* The caller's source of device memory, for csl_context_options. It is copied, and must work until
 * the context and all that it allocated are released. Both functions are called on any thread, with
 * the CUDA context current, and must not call this library. */
typedef struct csl_allocator {
    /* At least 1 byte, aligned to 256, for work that is queued next on the stream; or NULL. */
    void *(*allocate)(void *state, size_t bytes, void *cu_stream);
    /* Called only once all our work on the memory is done, so any stream may have it next: at its
     * release, or else by the end of the next csl_context_synchronize. */
    void (*free)(void *state, void *memory, size_t bytes);
    void *state;
    void *reserved[4];
} csl_allocator;

/* The bytes in the cache; 0 for NULL. Any thread. */
CSL_API size_t csl_cuda_cached(const csl_cuda *cuda);

/* Bounds the cache for as long as anything made on this CUDA context lives. The default is a
 * sixteenth of the device's memory. Any thread. Errors: CSL_ERR_FORKED, CSL_ERR_STALE. */
CSL_API csl_status csl_cuda_set_cache_limit(csl_cuda *cuda, size_t bytes);

/* Empties the caches of the device, and waits for our work on their memory. Threads and errors are
 * as above. */
CSL_API csl_status csl_cuda_trim(csl_cuda *cuda);

/* The last release in a CUDA context empties its cache, but keeps our kernels and cuBLAS's handles
 * for the next user. After this call it destroys those too, which synchronises the CUDA context and
 * so ends any capture in it. For a plugin that is about to be unloaded. Any thread; never fails. */
CSL_API void csl_cuda_keep_nothing(csl_cuda *cuda);

CSL_END_DECLS
#endif
