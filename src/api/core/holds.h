/* References that are dropped later: those that a captured graph needs, and those whose release
 * would wait or free where neither is allowed. Any thread. */
#ifndef CSL_API_HOLDS_H
#define CSL_API_HOLDS_H

#include "api/core/block.h"
#include "api/core/visit.h"

/* Sets *graph to an id of the graph that a stream is being captured into, and starts to watch it.
 * In a visit. */
csl_status csl_watch_graph(csl_library *driver, void *stream, uint64_t *graph);

/* Keeps the object until that graph, and all that was made from it, is destroyed and has run. */
csl_status csl_hold_for_graph(uint64_t graph, void *object);

/* For a setter: fails if a graph still has the addresses of the named operand. */
csl_status csl_require_no_graph(const void *object, const char *name);

/* The place of an object in the list of those that wait for their block's work. */
struct csl_deferred {
    struct csl_deferred *next;
    void *object;
    const struct csl_home *home;
    struct csl_block *block; /* NULL if there is nothing to wait for */
    bool frees;              /* its release may free device memory, or wait for the device */
};

/* Takes over the last reference to the object. */
void csl_defer(struct csl_deferred *deferred);

/* Drops the references that are no longer needed. */
void csl_collect(void);

/* The same, for those alone that neither wait nor free. */
void csl_collect_gently(void);

#endif
