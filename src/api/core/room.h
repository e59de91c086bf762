/* NVIDIA's libraries load a kernel at its first launch, which takes device memory. If there is
 * none, the driver refuses that kernel for the rest of the process, and cuSPARSE does not notice:
 * it goes on with results that were never computed. So they are only called with memory to spare.
 */
#ifndef CSL_API_ROOM_H
#define CSL_API_ROOM_H

#include "api/core/buffer.h"

/* Before a call whose kernels depend on the data, and in which the library allocates `needed` bytes
 * itself. Asking takes as long as a small kernel, so it is done once in a call, and again after the
 * heap has grown. */
csl_status csl_require_room(csl_context *context, size_t needed);

/* Empties the caches if that is what it takes, and says how much is free. */
csl_status csl_make_room(csl_context *context, size_t wanted, size_t *unused);

/* More than cuSPARSE's older solvers allocate for their analysis, from a pool of the driver's. */
static inline size_t csl_levels_bytes(int64_t rows) {
    return ((size_t)32 << 20) + 16 * (size_t)rows;
}

/* CSL_SPARSE for such a call. A question about a workspace's size may load kernels too. */
#define CSL_SPARSE_WITH_ROOM(context, name, ...)                                                   \
    CSL_IF_ROOM(csl_require_room(context, 0), CSL_SPARSE(context, name, __VA_ARGS__))

#define CSL_IF_ROOM(check, call) ((check) ? csl_last_status() : (call))

/* Before a short call. It asks only the first time that the CUDA context sees these facts: the
 * function, and what decides its kernels besides the release and the pointer mode. */
csl_status csl_require_room_once(csl_context *context, const int64_t *facts, size_t count);
#define CSL_REQUIRE_ROOM_ONCE(context, ...)                                                        \
    csl_require_room_once(context, (const int64_t[]){__VA_ARGS__},                                 \
                          sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

/* A size as such a fact. */
static inline int64_t csl_magnitude(int64_t size) {
    return __builtin_clzll((unsigned long long)size | 1);
}

#endif
