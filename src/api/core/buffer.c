/* A buffer's life, its views and its loans. */
#include "api/core/buffer.h"
#include "base/text.h"

/* Far beyond any GPU, and small enough that sums of a few sizes cannot overflow. */
#define LARGEST_BYTES ((int64_t)1 << 56)

static void let_memory_go(csl_buffer *root) {
    CSL_VISIT_VARIABLE visit = {0};
    struct csl_block *block = root->block;
    if ((root->heap || root->waits_on_release) &&
        csl_visit_begin_quietly(&visit, &root->cuda->home)) {
        csl_block_retire(block);
        csl_block_call_in(block, visit.driver);
        if (!root->heap)
            csl_block_wait(block);
    }
    if (root->heap)
        csl_heap_give(root->heap, &visit, block);
    else
        csl_block_free(block);
    /* Within the visit, so that a cudaFree in there ends no capture. */
    if (root->release)
        root->release(root->owner);
}

static void destroy(void *object) {
    csl_buffer *buffer = object;
    bool is_root = buffer->root == buffer;
    if (is_root && buffer->block)
        let_memory_go(buffer);
    csl_release(is_root ? (void *)buffer->heap : buffer->root);
    csl_release(buffer->cuda);
}

static void describe(const void *object, char *text, size_t size) {
    const csl_buffer *buffer = object;
    csl_append(text, size, "%" PRId64 " %s at %#llx on %s, %s%s%s", buffer->count,
               csl_type_name(buffer->type), buffer->address, buffer->cuda->place,
               buffer->root->heap ? "owned" : "borrowed", buffer->root != buffer ? ", a view" : "",
               csl_changes_unseen(buffer) ? ", may change unseen" : "");
}

static const struct csl_class buffer_class = {"buffer", destroy, describe};

csl_status csl_buffer_new(csl_cuda *cuda, csl_buffer *root, nv_address address, csl_type type,
                          int64_t count, csl_buffer **buffer) {
    CSL_NEW(csl_buffer, made, &buffer_class);
    made->cuda = csl_retain(cuda);
    made->root = root ? csl_retain(root) : made;
    made->address = address;
    made->type = type;
    made->count = count;
    *buffer = csl_retain(made);
    return CSL_OK;
}

csl_status csl_check_size(csl_type type, int64_t count, const char *name) {
    int64_t size = (int64_t)csl_type_size(type);
    CSL_REQUIRE(size, "%s has the type %d, which is no csl_type", name, (int)type);
    CSL_REQUIRE(count >= 0, "%s has a negative count, %" PRId64, name, count);
    CSL_REQUIRE(count <= LARGEST_BYTES / size, "%s has a count that overflows, %" PRId64, name,
                count);
    return CSL_OK;
}

static csl_status take_block(csl_context *context, size_t bytes, struct csl_block **block) {
    *block = csl_heap_reuse(context->heap, context->timeline, bytes);
    if (*block)
        return CSL_OK;
    context->has_room = false;
    csl_status status = csl_heap_grow(context->heap, context->raw_stream, bytes, block);
    if (status != CSL_ERR_NO_DEVICE_MEMORY)
        return status;
    csl_give_back_memory(context->cuda);
    return csl_heap_grow(context->heap, context->raw_stream, bytes, block);
}

csl_status csl_allocate(csl_context *context, csl_type type, int64_t count, csl_buffer **buffer) {
    CSL_TRY(csl_check_size(type, count, "the buffer"));
    CSL_AUTO csl_buffer *made = NULL;
    CSL_TRY(csl_buffer_new(context->cuda, NULL, 0, type, count, &made));
    /* Even an empty buffer has an address, since cuSPARSE refuses NULL. */
    CSL_TRY(take_block(context, csl_bytes(type, count ? count : 1), &made->block));
    made->heap = csl_retain(context->heap);
    made->address = made->block->address;
    CSL_TRY(csl_block_use(made->block, context->timeline));
    *buffer = csl_retain(made);
    return CSL_OK;
}

csl_status csl_allocate_bytes(csl_context *context, size_t bytes, csl_buffer **buffer) {
    return csl_allocate(context, CSL_I8, bytes < INT64_MAX ? (int64_t)bytes : INT64_MAX, buffer);
}

/* Our own heap's memory is ready for any stream. */
csl_status csl_allocate_alone(csl_context *context, csl_type type, int64_t count,
                              csl_buffer **buffer) {
    CSL_ENTER(context, context->heap == context->cuda->site->heap ? CSL_SETS : CSL_WAITS);
    return csl_allocate(context, type, count, buffer);
}

void csl_buffer_drop(csl_buffer *buffer) {
    if (!buffer || csl_release_unless_last(buffer))
        return;
    csl_buffer *root = csl_retain(buffer->root);
    csl_release(buffer);
    if (csl_release_unless_last(root))
        return;
    /* Then no call may ever come to collect it. */
    if (!csl_block_has_users(root->block)) {
        csl_release(root);
        return;
    }
    CSL_VISIT_VARIABLE visit = {0};
    bool waits = !root->heap && root->waits_on_release;
    if (csl_visit_begin_quietly(&visit, &root->cuda->home))
        csl_block_retire(root->block);
    root->deferred = (struct csl_deferred){.object = root,
                                           .home = &root->cuda->home,
                                           .block = waits ? root->block : NULL,
                                           .frees = root->heap || (waits && root->block->lent)};
    csl_defer(&root->deferred);
}

csl_status csl_buffer_zero(csl_context *context, csl_buffer *buffer) {
    CSL_ENTER(context, CSL_QUEUES);
    CSL_TRY(csl_admit_buffer(context, buffer, 0, "buffer"));
    csl_count_write(context, buffer);
    if (!buffer->count)
        return CSL_OK;
    return CSL_DRIVER(context, cuMemsetD8Async, buffer->address, 0, csl_held_bytes(buffer),
                      context->raw_stream);
}

csl_status csl_buffer_create(csl_context *context, csl_type type, int64_t count,
                             csl_buffer **buffer) {
    CSL_CLEAR_OUTPUT(buffer);
    CSL_ENTER(context, CSL_WAITS);
    CSL_AUTO csl_buffer *made = NULL;
    CSL_TRY(csl_allocate(context, type, count, &made));
    CSL_TRY(csl_buffer_zero(context, made));
    *buffer = csl_retain(made);
    return CSL_OK;
}

csl_status csl_buffer_view(csl_buffer *buffer, int64_t first, int64_t count, csl_buffer **view) {
    CSL_CLEAR_OUTPUT(view);
    CSL_NOT_NULL(buffer);
    CSL_REQUIRE(first >= 0 && count >= 0 && first <= buffer->count - count,
                "first %" PRId64 " and count %" PRId64 " do not lie in a buffer of %" PRId64, first,
                count, buffer->count);
    return csl_buffer_new(buffer->cuda, buffer->root, csl_address(buffer, first), buffer->type,
                          count, view);
}

csl_status csl_check_buffer(const csl_cuda *cuda, const csl_buffer *buffer, int64_t count,
                            const char *name) {
    CSL_REQUIRE(buffer, "%s is NULL", name);
    if (buffer->cuda != cuda)
        CSL_TRY(csl_require_together(buffer->cuda, cuda, name));
    CSL_REQUIRE(buffer->count >= count, "%s has %" PRId64 " elements, but %" PRId64 " are needed",
                name, buffer->count, count);
    return CSL_OK;
}

csl_status csl_admit_buffer(const csl_context *context, csl_buffer *buffer, int64_t count,
                            const char *name) {
    CSL_TRY(csl_check_buffer(context->cuda, buffer, count, name));
    return csl_use_buffer(context, buffer);
}

csl_status csl_check_replacement(const csl_buffer *old, const csl_buffer *buffer, int64_t count,
                                 const char *name) {
    CSL_TRY(csl_check_buffer(old->cuda, buffer, count, name));
    return csl_require_type(name, buffer->type, old->type);
}

csl_status csl_require_apart(struct csl_extent output, const char *output_name,
                             struct csl_extent input, const char *input_name) {
    nv_address start = output.start > input.start ? output.start : input.start;
    nv_address end = output.end < input.end ? output.end : input.end;
    CSL_REQUIRE(start >= end, "%s overlaps %s in memory, from byte %llu of %s", output_name,
                input_name, start - output.start, output_name);
    return CSL_OK;
}

csl_type csl_buffer_type(const csl_buffer *buffer) {
    return buffer ? buffer->type : (csl_type)0;
}

int64_t csl_buffer_count(const csl_buffer *buffer) {
    return buffer ? buffer->count : 0;
}

static void *lend(const csl_buffer *buffer) {
    if (buffer)
        atomic_store(&buffer->root->block->lent, true);
    return csl_pointer(buffer);
}

const void *csl_buffer_const_raw(const csl_buffer *buffer) {
    return lend(buffer);
}

void *csl_buffer_begin_loan(csl_buffer *buffer) {
    if (buffer)
        atomic_fetch_add(&buffer->root->loans, 1);
    return lend(buffer);
}

void csl_buffer_end_loan(csl_buffer *buffer) {
    csl_buffer_changed(buffer);
    int loans = buffer ? atomic_load(&buffer->root->loans) : 0;
    while (loans && !atomic_compare_exchange_weak(&buffer->root->loans, &loans, loans - 1)) {
    }
}

void *csl_buffer_raw(csl_buffer *buffer) {
    if (buffer)
        atomic_store(&buffer->root->exposed, true);
    return lend(buffer);
}

void csl_buffer_changed(csl_buffer *buffer) {
    if (buffer)
        atomic_fetch_add(&buffer->root->writes, 1);
}
