#include "api/core/supplier.h"

enum {
    ALIGNMENT = 256,
    /* A pool that cannot grow by this much finds that out by taking all the memory there is. */
    LARGE_BYTES = 64 << 20
};

static csl_status open_pool(struct csl_supplier *s) {
    csl_library *driver = s->home.driver;
    const nv_pool_properties properties = {.allocation_type = NV_CU_MEM_ALLOCATION_TYPE_PINNED,
                                           .location_type = NV_CU_MEM_LOCATION_TYPE_DEVICE,
                                           .device = s->home.device};
    if (!s->pool && CSL_CALL_QUIETLY(driver, cuMemPoolCreate, &s->pool, &properties) != 0) {
        s->pool = NULL;
        return CSL_OK;
    }
    /* Or the supply could be made to wait for the janitor, and so for any context. */
    CSL_TRY(CSL_CALL(driver, cuMemPoolSetAttribute, s->pool,
                     NV_CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES, &(int){0}));
    if (!s->supply)
        CSL_TRY(CSL_CALL(driver, cuStreamCreate, &s->supply, NV_CU_STREAM_NON_BLOCKING));
    return CSL_CALL(driver, cuStreamCreate, &s->janitor, NV_CU_STREAM_NON_BLOCKING);
}

static csl_status open_once(struct csl_supplier *supplier) {
    pthread_mutex_lock(&supplier->opening);
    csl_status status = supplier->opened ? CSL_OK : open_pool(supplier);
    supplier->opened = !status;
    pthread_mutex_unlock(&supplier->opening);
    return status;
}

/* The memory is ready for any stream at once. The wait fails only after a fault, which the next
 * call reports. */
static bool take_from_pool(struct csl_supplier *s, struct csl_block *block) {
    csl_library *driver = s->home.driver;
    size_t unused = SIZE_MAX;
    size_t total;
    if (block->bytes >= LARGE_BYTES)
        CSL_CALL_QUIETLY(driver, cuMemGetInfo_v2, &unused, &total);
    if (block->bytes > unused || CSL_CALL_QUIETLY(driver, cuMemAllocFromPoolAsync, &block->address,
                                                  block->bytes, s->pool, s->supply) != 0)
        return false;
    CSL_CALL_QUIETLY(driver, cuStreamSynchronize, s->supply);
    return true;
}

static const char *memory_of(const struct csl_supplier *supplier) {
    return supplier->home.device < 0 ? "host" : "GPU";
}

static csl_status take_from_caller(const struct csl_supplier *supplier, void *stream,
                                   struct csl_block *block) {
    const csl_allocator *allocator = &supplier->allocator;
    void *memory = allocator->allocate(allocator->state, block->bytes, stream);
    block->address = (uintptr_t)memory;
    if (!memory)
        return CSL_FAIL(CSL_ERR_NO_DEVICE_MEMORY,
                        "out of %s memory: the context's allocator has no %zu bytes",
                        memory_of(supplier), block->bytes);
    if (block->address % ALIGNMENT == 0)
        return CSL_OK;
    allocator->free(allocator->state, memory, block->bytes);
    return CSL_FAIL(CSL_ERR_ARGUMENT,
                    "the context's allocator gave %#llx, which is not aligned to %d bytes",
                    block->address, ALIGNMENT);
}

csl_status csl_supplier_allocate(struct csl_supplier *supplier, void *stream,
                                 struct csl_block *block) {
    if (supplier->allocator.allocate)
        return take_from_caller(supplier, stream, block);
    CSL_TRY(open_once(supplier));
    /* A pool grows in larger steps, so the last megabytes of a device go without it. */
    block->pooled = supplier->pool && take_from_pool(supplier, block);
    if (block->pooled)
        return CSL_OK;
    csl_status status =
        CSL_CALL(supplier->home.driver, cuMemAlloc_v2, &block->address, block->bytes);
    if (status == CSL_ERR_NO_DEVICE_MEMORY)
        csl_record_error(status, csl_last_nvidia_code(), "out of %s memory: %zu bytes are needed",
                         memory_of(supplier), block->bytes);
    return status;
}

static void free_now(struct csl_supplier *supplier, const struct csl_block *block) {
    const csl_allocator *allocator = &supplier->allocator;
    if (allocator->free)
        allocator->free(allocator->state, (void *)(uintptr_t)block->address, block->bytes);
    else
        CSL_CALL_QUIETLY(supplier->home.driver, cuMemFree_v2, block->address);
}

void csl_supplier_free(struct csl_supplier *supplier, const struct csl_block *block) {
    if (block->pooled && !csl_block_is_done(block, NULL) &&
        csl_block_order(block, supplier->janitor) &&
        CSL_CALL_QUIETLY(supplier->home.driver, cuMemFreeAsync, block->address,
                         supplier->janitor) == 0)
        return;
    csl_block_wait(block);
    free_now(supplier, block);
}

/* A pool and its memory outlive a reset. Any other address may be somebody else's by now. */
void csl_supplier_abandon(struct csl_supplier *supplier, const struct csl_visit *visit,
                          const struct csl_block *block) {
    if (visit->stale && (block->pooled || supplier->allocator.free))
        free_now(supplier, block);
}

/* The pool keeps nothing past a synchronisation. */
void csl_supplier_drain(struct csl_supplier *supplier) {
    pthread_mutex_lock(&supplier->opening);
    void *janitor = supplier->janitor;
    pthread_mutex_unlock(&supplier->opening);
    if (janitor)
        CSL_CALL_QUIETLY(supplier->home.driver, cuStreamSynchronize, janitor);
}

void csl_supplier_close(struct csl_supplier *supplier, const struct csl_visit *visit) {
    void *streams[] = {supplier->supply, supplier->janitor};
    for (size_t i = 0; i < CSL_COUNT(streams); i++)
        if (streams[i] && visit->driver && !visit->stale)
            CSL_CALL_QUIETLY(visit->driver, cuStreamDestroy_v2, streams[i]);
    if (supplier->pool && visit->driver)
        CSL_CALL_QUIETLY(visit->driver, cuMemPoolDestroy, supplier->pool);
}
