/* How far the GPU has come with one context's work. Each call that queues work ends in a mark, for
 * which an event is recorded. On a borrowed stream that is done at once, since its owner may
 * destroy it afterwards. On other streams it can be left until somebody asks, which saves a short
 * call a tenth of its time. */
#ifndef CSL_API_TIMELINE_H
#define CSL_API_TIMELINE_H

#include "api/core/object.h"
#include "api/core/visit.h"

struct csl_timeline; /* a counted object */

/* All but csl_timeline_is_closed need a visit. These are for the thread that has the context. */
csl_status csl_timeline_create(const struct csl_home *home, struct csl_timeline **timeline);

/* Between these two, the thread queues work on a stream that is ordered after all marks. `keeper`
 * is an object that keeps the stream alive, or NULL. */
void csl_timeline_begin(struct csl_timeline *timeline, void *stream, void *keeper);
void csl_timeline_end(struct csl_timeline *timeline, bool records_at_once);

/* Says that the stream has just been waited for. */
void csl_timeline_caught_up(struct csl_timeline *timeline);

/* Waits for all work, unless the CUDA context is gone, and destroys the events. */
void csl_timeline_close(struct csl_timeline *timeline, bool is_alive);

/* The rest are for any thread. */
bool csl_timeline_is_closed(const struct csl_timeline *timeline);

/* A mark that follows all finished calls, and what this thread has queued in its present one. */
uint64_t csl_timeline_now(struct csl_timeline *timeline);

bool csl_timeline_has_passed(struct csl_timeline *timeline, uint64_t mark);

/* While a capture keeps a mark from getting its event, this waits for the whole device. */
void csl_timeline_wait(struct csl_timeline *timeline, uint64_t mark);

/* Makes a stream wait for a mark, with cuStreamWaitEvent's flags and code. For such a mark, that is
 * NV_CUDA_ERROR_NOT_READY. */
int csl_timeline_order(struct csl_timeline *timeline, uint64_t mark, void *stream, unsigned flags);

/* Waits for every stream, which takes a little device memory. False if there is none. */
bool csl_wait_for_device(csl_library *driver);

#endif
