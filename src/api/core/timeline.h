/* How far the GPU has come with one context's work. Each call that queues work ends by recording an
 * event, which is a mark. So nothing has to touch a stream afterwards, when its owner may have
 * destroyed it or begun to capture it. */
#ifndef CSL_API_TIMELINE_H
#define CSL_API_TIMELINE_H

#include "api/core/object.h"
#include "loader/call.h"

struct csl_timeline; /* a counted object */

/* All but csl_timeline_is_closed need a visit. These are for the thread that has the context. */
csl_status csl_timeline_create(csl_library *driver, struct csl_timeline **timeline);

/* Between these two, the thread queues work on the stream. Ending records a mark. */
void csl_timeline_begin(struct csl_timeline *timeline, void *stream);
void csl_timeline_end(struct csl_timeline *timeline);

/* Says that the stream has just been waited for. */
void csl_timeline_caught_up(struct csl_timeline *timeline);

/* Waits for all work, unless the CUDA context is gone, and destroys the events. */
void csl_timeline_close(struct csl_timeline *timeline, bool is_alive);

/* The rest are for any thread. */
bool csl_timeline_is_closed(const struct csl_timeline *timeline);

/* A mark that follows all finished calls, and what this thread has queued in its present one. */
uint64_t csl_timeline_now(struct csl_timeline *timeline);

bool csl_timeline_has_passed(struct csl_timeline *timeline, uint64_t mark);
void csl_timeline_wait(struct csl_timeline *timeline, uint64_t mark);

/* Makes a stream wait for a mark, with cuStreamWaitEvent's flags and code. */
int csl_timeline_order(struct csl_timeline *timeline, uint64_t mark, void *stream, unsigned flags);

#endif
