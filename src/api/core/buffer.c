/* A buffer's life, its views and its loans. */
#include "api/core/buffer.h"
#include "base/text.h"

/* Far beyond any GPU, and small enough that sums of a few sizes cannot overflow. */
#define LARGEST_BYTES ((int64_t)1 << 56)

static void destroy(void *object) {
    csl_buffer *buffer = object;
    struct csl_visit visit = {0};
    /* Any stream of any context may have work queued on it. */
    if (buffer->waits_on_release && csl_visit_begin_quietly(&visit, buffer->cuda)) {
        CSL_CALL_QUIETLY(buffer->cuda->driver, cuCtxSynchronize, );
        if (buffer->owned)
            CSL_CALL_QUIETLY(buffer->cuda->driver, cuMemFree_v2, buffer->address);
        csl_visit_end(&visit);
    }
    if (buffer->release)
        buffer->release(buffer->owner);
    if (buffer->root != buffer)
        csl_release(buffer->root);
    csl_release(buffer->cuda);
}

static void describe(const void *object, char *text, size_t size) {
    const csl_buffer *buffer = object;
    csl_append(text, size, "%" PRId64 " %s at %#llx on device %d, %s%s%s", buffer->count,
               csl_type_name(buffer->type), buffer->address, buffer->cuda->device,
               buffer->root->owned ? "owned" : "borrowed", buffer->root != buffer ? ", a view" : "",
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

csl_status csl_allocate(csl_context *context, csl_type type, int64_t count, csl_buffer **buffer) {
    CSL_TRY(csl_check_size(type, count, "the buffer"));
    CSL_AUTO csl_buffer *made = NULL;
    CSL_TRY(csl_buffer_new(context->cuda, NULL, 0, type, count, &made));
    /* Even an empty buffer has an address, since cuSPARSE refuses NULL. */
    size_t bytes = csl_bytes(type, count ? count : 1);
    csl_status status = CSL_DRIVER(context, cuMemAlloc_v2, &made->address, bytes);
    if (status == CSL_ERR_NO_DEVICE_MEMORY)
        csl_record_error(status, csl_last_nvidia_code(), "out of GPU memory: %zu bytes are needed",
                         bytes);
    CSL_TRY(status);
    made->owned = made->waits_on_release = true;
    *buffer = csl_retain(made);
    return CSL_OK;
}

csl_status csl_buffer_zero(csl_context *context, csl_buffer *buffer) {
    CSL_ENTER(context, CSL_QUEUES);
    CSL_TRY(csl_check_buffer(context->cuda, buffer, 0, "buffer"));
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
    CSL_REQUIRE(buffer->cuda->raw == cuda->raw, "%s belongs to another CUDA context", name);
    CSL_REQUIRE(buffer->count >= count, "%s has %" PRId64 " elements, but %" PRId64 " are needed",
                name, buffer->count, count);
    return CSL_OK;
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

const void *csl_buffer_const_raw(const csl_buffer *buffer) {
    return csl_pointer(buffer);
}

void *csl_buffer_begin_loan(csl_buffer *buffer) {
    if (buffer)
        atomic_fetch_add(&buffer->root->loans, 1);
    return csl_pointer(buffer);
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
    return csl_pointer(buffer);
}

void csl_buffer_changed(csl_buffer *buffer) {
    if (buffer)
        atomic_fetch_add(&buffer->root->writes, 1);
}
