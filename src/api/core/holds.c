#include "api/core/holds.h"
#include "api/core/process.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* The driver reports the end of a graph from a thread of its own, some 100 µs late. These are the
 * numbers of naps for which a release and a setter look out for that. */
enum { NAP_MICROSECONDS = 50, RELEASE_NAPS = 10, SETTER_NAPS = 200 };

struct hold {
    struct hold *next;
    struct csl_object *object;
};

struct graph {
    struct graph *next;
    uint64_t id;
    time_t ended; /* 0 until then */
    struct hold *holds;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(struct graph *) graphs;
static _Atomic(struct csl_deferred *) waiting;

/* In the child of a process that watched graphs, they never end, and the lock may be held. */
static atomic_uint watched_after_forks = UINT_MAX;

static bool are_inherited(void) {
    return atomic_load(&watched_after_forks) < csl_forks();
}

static bool has_ended(const struct graph *graph) {
    return __atomic_load_n(&graph->ended, __ATOMIC_ACQUIRE);
}

static struct graph *find(uint64_t id) {
    struct graph *graph = graphs;
    while (graph && graph->id != id)
        graph = graph->next;
    return graph;
}

static bool holds(const struct graph *graph, const void *object) {
    const struct hold *hold = graph->holds;
    while (hold && hold->object != object)
        hold = hold->next;
    return hold;
}

static bool stays_in_a_graph(const void *object, int naps) {
    for (;; usleep(NAP_MICROSECONDS)) {
        pthread_mutex_lock(&lock);
        const struct graph *graph = graphs;
        while (graph && (has_ended(graph) || !holds(graph, object)))
            graph = graph->next;
        pthread_mutex_unlock(&lock);
        if (!graph || !naps--)
            return graph;
    }
}

/* The caller's last release of it may be the last chance to notice. */
static void before_release(const struct csl_object *object) {
    bool last = atomic_load(&object->references) == atomic_load(&object->graphs) + 1;
    if (!are_inherited() && !stays_in_a_graph(object, last ? RELEASE_NAPS : 0))
        csl_collect();
}

/* Our module may be unloaded before the graph ends, so libc's time() is the destructor: it takes
 * one pointer, and leaves a sign there. */
static csl_status attach(csl_library *driver, void *raw_graph, struct graph *graph) {
    void *object;
    csl_status status =
        CSL_CALL(driver, cuUserObjectCreate, &object, &graph->ended, __extension__(void *) time, 1,
                 NV_CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    if (status) {
        free(graph);
        return status;
    }
    status = CSL_CALL(driver, cuGraphRetainUserObject, raw_graph, object, 1, 0);
    CSL_CALL_QUIETLY(driver, cuUserObjectRelease, object, 1);
    graph->id = status ? UINT64_MAX : graph->id;
    graph->next = graphs;
    graphs = graph;
    return status;
}

static csl_status watch_locked(csl_library *driver, void *raw_graph, uint64_t id) {
    if (find(id))
        return CSL_OK;
    struct graph *graph = calloc(1, sizeof *graph);
    if (!graph)
        return CSL_FAIL_NO_MEMORY();
    graph->id = id;
    return attach(driver, raw_graph, graph);
}

csl_status csl_watch_graph(csl_library *driver, void *stream, uint64_t *graph) {
    int state = 0;
    void *raw_graph = NULL;
    CSL_TRY(
        CSL_CALL(driver, cuStreamGetCaptureInfo_v2, stream, &state, graph, &raw_graph, NULL, NULL));
    CSL_REQUIRE(state == NV_CU_STREAM_CAPTURE_STATUS_ACTIVE,
                "the capture of the context's stream has already failed; end it");
    atomic_store(&watched_after_forks, csl_forks());
    atomic_store(&csl_before_held_release, before_release);
    pthread_mutex_lock(&lock);
    csl_status status = watch_locked(driver, raw_graph, *graph);
    pthread_mutex_unlock(&lock);
    return status;
}

static csl_status hold_locked(struct graph *graph, struct csl_object *object) {
    if (!graph || holds(graph, object))
        return CSL_OK;
    struct hold *hold = malloc(sizeof *hold);
    if (!hold)
        return CSL_FAIL_NO_MEMORY();
    *hold = (struct hold){graph->holds, csl_retain(object)};
    graph->holds = hold;
    atomic_fetch_add(&object->graphs, 1);
    return CSL_OK;
}

csl_status csl_hold_for_graph(uint64_t graph, void *object) {
    pthread_mutex_lock(&lock);
    csl_status status = hold_locked(find(graph), object);
    pthread_mutex_unlock(&lock);
    return status;
}

csl_status csl_require_no_graph(const void *object, const char *name) {
    CSL_REQUIRE(!atomic_load(&((const struct csl_object *)object)->graphs) || are_inherited() ||
                    !stays_in_a_graph(object, SETTER_NAPS),
                "%s was used in a captured graph, whose replays would still use the old buffer; "
                "copy into that buffer, or first destroy the graph and let its replays finish",
                name);
    return CSL_OK;
}

void csl_defer(struct csl_deferred *deferred) {
    deferred->next = atomic_load(&waiting);
    while (!atomic_compare_exchange_weak(&waiting, &deferred->next, deferred)) {
    }
}

static bool is_ready(const struct csl_deferred *deferred) {
    CSL_VISIT_VARIABLE visit = {0};
    return !deferred->block || !csl_visit_begin_quietly(&visit, deferred->home) ||
           csl_block_is_done(deferred->block, NULL);
}

static void collect_deferred(bool may_free) {
    if (!atomic_load(&waiting))
        return;
    for (struct csl_deferred *deferred = atomic_exchange(&waiting, NULL), *next; deferred;
         deferred = next) {
        next = deferred->next;
        if ((may_free || !deferred->frees) && is_ready(deferred))
            csl_release(deferred->object);
        else
            csl_defer(deferred);
    }
}

static struct graph *take_ended(void) {
    if (!atomic_load(&graphs) || are_inherited())
        return NULL;
    pthread_mutex_lock(&lock);
    struct graph *before = NULL;
    struct graph *graph = graphs;
    for (; graph && !has_ended(graph); graph = graph->next)
        before = graph;
    if (graph && before)
        before->next = graph->next;
    else if (graph)
        graphs = graph->next;
    pthread_mutex_unlock(&lock);
    return graph;
}

void csl_collect(void) {
    for (struct graph *graph; (graph = take_ended()); free(graph)) {
        for (struct hold *hold = graph->holds, *next; hold; hold = next) {
            next = hold->next;
            /* With no nap for another graph that holds it too. */
            atomic_fetch_sub(&hold->object->graphs, 1);
            if (!csl_release_unless_last(hold->object))
                csl_release(hold->object);
            free(hold);
        }
    }
    collect_deferred(true);
}

void csl_collect_gently(void) {
    collect_deferred(false);
}
