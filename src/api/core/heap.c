#include "api/core/heap.h"

#include <stdlib.h>

/* So that a search stays short. */
enum { MOST_BLOCKS = 1024 };

struct csl_heap {
    struct csl_object object;
    struct csl_heap *next;
    struct csl_supplier supplier;
    _Atomic size_t limit, cached;
    pthread_mutex_t lock;     /* of the list; never held while memory is allocated or freed */
    struct csl_block *blocks; /* the last released first */
    size_t count;
};

static pthread_mutex_t all_lock = PTHREAD_MUTEX_INITIALIZER;
static struct csl_heap *all;

static struct csl_block *unlink_block(struct csl_heap *heap, struct csl_block **link) {
    struct csl_block *block = *link;
    *link = block->next;
    heap->cached -= block->bytes;
    heap->count--;
    return block;
}

static void link_block(struct csl_heap *heap, struct csl_block *block) {
    pthread_mutex_lock(&heap->lock);
    block->next = heap->blocks;
    heap->blocks = block;
    heap->cached += block->bytes;
    heap->count++;
    pthread_mutex_unlock(&heap->lock);
}

/* Frees the oldest blocks beyond these bytes and this count. */
static void evict(struct csl_heap *heap, size_t bytes, size_t count) {
    bool is_callers = heap->supplier.allocator.free;
    struct csl_block *leaving = NULL;
    pthread_mutex_lock(&heap->lock);
    bool any = is_callers || heap->cached > bytes || heap->count > count;
    for (struct csl_block **link = &heap->blocks; any && *link;) {
        if (count && (*link)->bytes <= bytes && !(is_callers && csl_block_is_done(*link, NULL))) {
            bytes -= (*link)->bytes;
            count--;
            link = &(*link)->next;
            continue;
        }
        struct csl_block *block = unlink_block(heap, link);
        block->next = leaving;
        leaving = block;
    }
    pthread_mutex_unlock(&heap->lock);
    for (struct csl_block *block = leaving, *next; block; block = next) {
        next = block->next;
        csl_block_call_in(block, heap->supplier.home.driver);
        /* Only on a device too full to call it in. */
        if (block->lent) {
            link_block(heap, block);
            continue;
        }
        csl_supplier_free(&heap->supplier, block);
        csl_block_free(block);
    }
}

static void destroy(void *object) {
    struct csl_heap *heap = object;
    const struct csl_home *home = &heap->supplier.home;
    if (!csl_is_inherited(home)) {
        pthread_mutex_lock(&all_lock);
        struct csl_heap **link = &all;
        while (*link != heap)
            link = &(*link)->next;
        *link = heap->next;
        pthread_mutex_unlock(&all_lock);
    }
    struct csl_visit visit = {0};
    if (csl_visit_begin_quietly(&visit, home))
        evict(heap, 0, 0);
    while (heap->blocks) {
        struct csl_block *block = unlink_block(heap, &heap->blocks);
        csl_supplier_abandon(&heap->supplier, &visit, block);
        csl_block_free(block);
    }
    csl_supplier_close(&heap->supplier, &visit);
    csl_visit_end(&visit);
    csl_release(home->driver);
}

static const struct csl_class heap_class = {"heap", destroy, NULL};

csl_status csl_heap_create(const struct csl_home *home, const csl_allocator *allocator,
                           size_t limit, struct csl_heap **heap) {
    struct csl_heap *made = csl_object_new(&heap_class, sizeof *made);
    if (!made)
        return CSL_FAIL_NO_MEMORY();
    made->supplier.home = *home;
    csl_retain(home->driver);
    if (allocator)
        made->supplier.allocator = *allocator;
    atomic_init(&made->limit, limit);
    pthread_mutex_init(&made->supplier.opening, NULL);
    pthread_mutex_init(&made->lock, NULL);
    pthread_mutex_lock(&all_lock);
    made->next = all;
    all = *heap = made;
    pthread_mutex_unlock(&all_lock);
    return CSL_OK;
}

struct csl_block *csl_heap_reuse(struct csl_heap *heap, const struct csl_timeline *timeline,
                                 size_t bytes) {
    size_t largest = bytes + bytes / 4 + 256;
    struct csl_block **best = NULL;
    pthread_mutex_lock(&heap->lock);
    for (struct csl_block **link = &heap->blocks; *link && largest >= bytes;
         link = &(*link)->next) {
        size_t size = (*link)->bytes;
        if (size >= bytes && size <= largest && !(*link)->lent &&
            csl_block_is_done(*link, timeline)) {
            best = link;
            largest = size - 1;
        }
    }
    struct csl_block *block = best ? unlink_block(heap, best) : NULL;
    pthread_mutex_unlock(&heap->lock);
    if (block)
        csl_block_renew(block, timeline);
    return block;
}

csl_status csl_heap_grow(struct csl_heap *heap, void *stream, size_t bytes,
                         struct csl_block **block) {
    struct csl_block *made = calloc(1, sizeof *made);
    if (!made)
        return CSL_FAIL_NO_MEMORY();
    made->bytes = bytes;
    csl_status status = csl_supplier_allocate(&heap->supplier, stream, made);
    if (status)
        free(made);
    else
        *block = made;
    return status;
}

void csl_heap_give(struct csl_heap *heap, const struct csl_visit *visit, struct csl_block *block) {
    if (!visit->driver || visit->stale) {
        csl_supplier_abandon(&heap->supplier, visit, block);
        csl_block_free(block);
        return;
    }
    link_block(heap, block);
    csl_heap_settle(heap);
}

void csl_heap_settle(struct csl_heap *heap) {
    if (atomic_load(&heap->cached))
        evict(heap, atomic_load(&heap->limit), MOST_BLOCKS);
}

/* The next heap on the device, held. The one before it is held too, so it is still in the list. */
static struct csl_heap *next_heap(const struct csl_heap *before, const struct csl_home *home) {
    pthread_mutex_lock(&all_lock);
    struct csl_heap *heap = before ? before->next : all;
    while (heap && (heap->supplier.home.device != home->device || !csl_retain_if_alive(heap)))
        heap = heap->next;
    pthread_mutex_unlock(&all_lock);
    return heap;
}

void csl_trim_heaps(const struct csl_home *home) {
    for (struct csl_heap *heap = next_heap(NULL, home), *next; heap; heap = next) {
        struct csl_visit visit = {0};
        if (csl_visit_begin_quietly(&visit, &heap->supplier.home)) {
            evict(heap, 0, 0);
            csl_supplier_drain(&heap->supplier);
        }
        csl_visit_end(&visit);
        next = next_heap(heap, home);
        csl_release(heap);
    }
}

size_t csl_heap_cached(const struct csl_heap *heap) {
    return atomic_load(&heap->cached);
}

void csl_heap_set_limit(struct csl_heap *heap, size_t bytes) {
    atomic_store(&heap->limit, bytes);
}
