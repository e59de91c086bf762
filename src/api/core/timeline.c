#include "api/core/timeline.h"

#include <pthread.h>

struct event {
    void *raw;
    uint64_t mark;
};

struct csl_timeline {
    struct csl_object object;
    csl_library *driver;      /* not held: only used until the timeline is closed */
    _Atomic uintptr_t thread; /* the one that is queueing, or 0 */
    void *stream;
    _Atomic uint64_t latest, passed;

    pthread_mutex_t lock; /* of the events */
    /* An event that is recorded again and again may never be seen complete, so one is left alone
     * while somebody is watching it. */
    struct event events[2];
    int next;
    pthread_mutex_t waiting; /* keeps the events during a wait, which must not hold up a record */
};

#define CLOSED UINT64_MAX

static void destroy(void *object) {
    (void)object;
}

static const struct csl_class timeline_class = {"timeline", destroy, NULL};

csl_status csl_timeline_create(csl_library *driver, struct csl_timeline **timeline) {
    CSL_NEW(struct csl_timeline, made, &timeline_class);
    made->driver = driver;
    pthread_mutex_init(&made->lock, NULL);
    pthread_mutex_init(&made->waiting, NULL);
    *timeline = csl_retain(made);
    CSL_TRY(CSL_CALL(driver, cuEventCreate, &made->events[0].raw, NV_CU_EVENT_DISABLE_TIMING));
    return CSL_CALL(driver, cuEventCreate, &made->events[1].raw, NV_CU_EVENT_DISABLE_TIMING);
}

/* It fails only in a CUDA context that has met a fault, where no work runs any more. */
static void record(struct csl_timeline *t) {
    pthread_mutex_lock(&t->lock);
    struct event *event = &t->events[t->next];
    CSL_CALL_QUIETLY(t->driver, cuEventRecord, event->raw, t->stream);
    event->mark = atomic_load_explicit(&t->latest, memory_order_relaxed) + 1;
    atomic_store_explicit(&t->latest, event->mark, memory_order_release);
    pthread_mutex_unlock(&t->lock);
}

void csl_timeline_begin(struct csl_timeline *timeline, void *stream) {
    timeline->stream = stream;
    atomic_store_explicit(&timeline->thread, (uintptr_t)pthread_self(), memory_order_relaxed);
}

void csl_timeline_end(struct csl_timeline *timeline) {
    record(timeline);
    atomic_store_explicit(&timeline->thread, 0, memory_order_relaxed);
}

void csl_timeline_caught_up(struct csl_timeline *timeline) {
    pthread_mutex_lock(&timeline->lock);
    timeline->passed = atomic_load(&timeline->latest);
    pthread_mutex_unlock(&timeline->lock);
}

uint64_t csl_timeline_now(struct csl_timeline *timeline) {
    if (atomic_load(&timeline->thread) == (uintptr_t)pthread_self())
        record(timeline);
    return atomic_load(&timeline->latest);
}

/* The earliest event that stands for the mark, or NULL if that has passed. With the lock held. */
static struct event *pending_event(struct csl_timeline *t, uint64_t mark) {
    int newer = t->events[1].mark > t->events[0].mark;
    struct event *in_order[] = {&t->events[!newer], &t->events[newer]};
    for (size_t i = 0; i < 2 && t->passed < mark; i++) {
        if (in_order[i]->mark <= t->passed)
            continue;
        if (CSL_CALL_QUIETLY(t->driver, cuEventQuery, in_order[i]->raw) ==
            NV_CUDA_ERROR_NOT_READY) {
            t->next = in_order[i] == &t->events[0];
            return in_order[in_order[0]->mark < mark];
        }
        t->passed = in_order[i]->mark;
    }
    return NULL;
}

bool csl_timeline_has_passed(struct csl_timeline *timeline, uint64_t mark) {
    if (atomic_load(&timeline->passed) >= mark)
        return true;
    pthread_mutex_lock(&timeline->lock);
    bool passed = !pending_event(timeline, mark);
    pthread_mutex_unlock(&timeline->lock);
    return passed;
}

void csl_timeline_wait(struct csl_timeline *timeline, uint64_t mark) {
    if (csl_timeline_has_passed(timeline, mark))
        return;
    pthread_mutex_lock(&timeline->waiting);
    pthread_mutex_lock(&timeline->lock);
    const struct event *event = pending_event(timeline, mark);
    pthread_mutex_unlock(&timeline->lock);
    if (event)
        CSL_CALL_QUIETLY(timeline->driver, cuEventSynchronize, event->raw);
    pthread_mutex_unlock(&timeline->waiting);
}

int csl_timeline_order(struct csl_timeline *timeline, uint64_t mark, void *stream, unsigned flags) {
    pthread_mutex_lock(&timeline->lock);
    const struct event *event = pending_event(timeline, mark);
    int code =
        event ? CSL_CALL_QUIETLY(timeline->driver, cuStreamWaitEvent, stream, event->raw, flags)
              : 0;
    pthread_mutex_unlock(&timeline->lock);
    return code;
}

void csl_timeline_close(struct csl_timeline *timeline, bool is_alive) {
    if (!is_alive) {
        atomic_store(&timeline->passed, CLOSED);
        return;
    }
    csl_timeline_wait(timeline, atomic_load(&timeline->latest));
    pthread_mutex_lock(&timeline->waiting);
    pthread_mutex_lock(&timeline->lock);
    timeline->passed = CLOSED;
    pthread_mutex_unlock(&timeline->lock);
    pthread_mutex_unlock(&timeline->waiting);
    for (size_t i = 0; i < 2 && timeline->events[i].raw; i++)
        CSL_CALL_QUIETLY(timeline->driver, cuEventDestroy_v2, timeline->events[i].raw);
}

bool csl_timeline_is_closed(const struct csl_timeline *timeline) {
    return atomic_load(&timeline->passed) == CLOSED;
}
