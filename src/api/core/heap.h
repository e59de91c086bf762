/* A cache of released blocks in front of a supplier. The contexts in one CUDA context share a heap,
 * and one with the caller's allocator has its own. Any thread, in a visit unless it says otherwise.
 */
#ifndef CSL_API_HEAP_H
#define CSL_API_HEAP_H

#include "api/core/supplier.h"

struct csl_heap; /* a counted object; its last release needs no visit */

csl_status csl_heap_create(const struct csl_home *home, const csl_allocator *allocator,
                           size_t limit, struct csl_heap **heap);

/* A cached block on which this timeline's next work can race with nothing, or NULL. */
struct csl_block *csl_heap_reuse(struct csl_heap *heap, const struct csl_timeline *timeline,
                                 size_t bytes);

/* A new block, for work on this stream. */
csl_status csl_heap_grow(struct csl_heap *heap, void *stream, size_t bytes,
                         struct csl_block **block);

/* Takes a block back, in a quiet visit, open or not. */
void csl_heap_give(struct csl_heap *heap, const struct csl_visit *visit, struct csl_block *block);

/* Frees what is over the limit, and all of the caller's memory whose work is done. */
void csl_heap_settle(struct csl_heap *heap);

/* Empties every heap on the device, waiting for the work on what they hold. */
void csl_trim_heaps(const struct csl_home *home);

/* These need no visit. */
size_t csl_heap_cached(const struct csl_heap *heap);
void csl_heap_set_limit(struct csl_heap *heap, size_t bytes);

#endif
