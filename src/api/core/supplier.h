/* Where new device memory comes from: the caller's allocator, a memory pool of our own, or on a
 * device without pools cuMemAlloc. Any thread, in a visit. */
#ifndef CSL_API_SUPPLIER_H
#define CSL_API_SUPPLIER_H

#include "api/core/block.h"
#include "api/core/visit.h"

#include <csl/memory.h>
#include <pthread.h>

struct csl_supplier {
    struct csl_home home;
    csl_allocator allocator; /* zero unless it is the caller's */
    pthread_mutex_t opening;
    bool opened;
    void *pool;
    /* Streams of our own: one that is always idle, and one that frees after a block's work. */
    void *supply, *janitor;
};

/* Gives the block its address. The caller's allocator is told the stream that will use it. */
csl_status csl_supplier_allocate(struct csl_supplier *supplier, void *stream,
                                 struct csl_block *block);

/* For a retired block. Only a pool's memory can be freed without waiting for the work on it. */
void csl_supplier_free(struct csl_supplier *supplier, const struct csl_block *block);

/* In place of that, where a quiet visit was refused. */
void csl_supplier_abandon(struct csl_supplier *supplier, const struct csl_visit *visit,
                          const struct csl_block *block);

/* Waits until all that was freed is back with the driver. */
void csl_supplier_drain(struct csl_supplier *supplier);

/* It takes a quiet visit, open or not. */
void csl_supplier_close(struct csl_supplier *supplier, const struct csl_visit *visit);

#endif
