/* A piece of device memory, and the contexts that may have work queued on it. */
#ifndef CSL_API_BLOCK_H
#define CSL_API_BLOCK_H

#include "api/core/timeline.h"

struct csl_user {
    struct csl_user *next;
    _Atomic(struct csl_timeline *) timeline; /* held */
    uint64_t mark;                           /* follows its last use, once the block is retired */
};

struct csl_block {
    struct csl_block *next; /* in a cache */
    nv_address address;
    size_t bytes;
    bool pooled, retired;
    atomic_bool lent; /* so streams that we do not know may be using it */
    _Atomic(struct csl_user *) users;
};

csl_status csl_block_add_user(struct csl_block *block, struct csl_timeline *timeline);

/* To be called before work on it is queued. Any thread. */
static inline csl_status csl_block_use(struct csl_block *block, struct csl_timeline *timeline) {
    for (struct csl_user *user = atomic_load(&block->users); user; user = user->next)
        if (atomic_load_explicit(&user->timeline, memory_order_relaxed) == timeline)
            return CSL_OK;
    return csl_block_add_user(block, timeline);
}

/* Whether any context that used it is still there. */
bool csl_block_has_users(const struct csl_block *block);

/* Says, unless that was said, that no more work will be queued on it. The rest are for a retired
 * block, in a visit. */
void csl_block_retire(struct csl_block *block);

/* Whether all its work is done, or comes before the next work of this timeline, if one is given. */
bool csl_block_is_done(const struct csl_block *block, const struct csl_timeline *timeline);

/* Waits for its users. */
void csl_block_wait(const struct csl_block *block);

/* Makes a stream do so. False if it could not. */
bool csl_block_order(const struct csl_block *block, void *stream);

/* If it was lent, waits for the whole device. It stays lent if that fails. */
void csl_block_call_in(struct csl_block *block, csl_library *driver);

/* Brings it out of retirement, with no user but this one. */
void csl_block_renew(struct csl_block *block, const struct csl_timeline *timeline);

/* The record, not the memory. It needs no visit. */
void csl_block_free(struct csl_block *block);

#endif
