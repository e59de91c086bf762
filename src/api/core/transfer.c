/* Data that crosses a buffer's border: uploads, downloads, copies, and the caller's pointers. */
#include "api/core/buffer.h"
#include "api/core/late.h"

struct pointer_facts {
    void *context;
    unsigned memory_type, is_managed;
    int device;
    nv_address start;
    size_t size;
};

/* A pointer that CUDA does not know gets zeros. */
static csl_status ask_driver(csl_context *context, nv_address address,
                             struct pointer_facts *facts) {
    int attributes[] = {
        NV_CU_POINTER_ATTRIBUTE_CONTEXT,          NV_CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
        NV_CU_POINTER_ATTRIBUTE_IS_MANAGED,       NV_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
        NV_CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, NV_CU_POINTER_ATTRIBUTE_RANGE_SIZE,
    };
    void *answers[] = {&facts->context, &facts->memory_type, &facts->is_managed,
                       &facts->device,  &facts->start,       &facts->size};
    *facts = (struct pointer_facts){0};
    return CSL_DRIVER(context, cuPointerGetAttributes, CSL_COUNT(attributes), attributes, answers,
                      address);
}

static csl_status check_device_pointer(csl_context *context, nv_address address, csl_type type,
                                       int64_t count) {
    struct pointer_facts first;
    struct pointer_facts last;
    size_t bytes = csl_bytes(type, count);
    CSL_TRY(ask_driver(context, address, &first));
    CSL_REQUIRE(first.memory_type == NV_CU_MEMORYTYPE_DEVICE || first.is_managed,
                "device_pointer %#llx is not device memory; upload host data instead", address);
    /* Memory from pools and from the virtual memory API belongs to a device, not to a context. */
    CSL_REQUIRE(first.is_managed || (first.context ? first.context == context->cuda->raw
                                                   : first.device == context->cuda->device),
                "device_pointer belongs to another CUDA context or device");
    CSL_REQUIRE(address % csl_type_size(type) == 0, "device_pointer %#llx is not aligned for %s",
                address, csl_type_name(type));
    /* The range may be only reserved, so its last byte is asked about too. */
    CSL_TRY(ask_driver(context, address + bytes - 1, &last));
    CSL_REQUIRE(address + bytes <= first.start + first.size && last.memory_type,
                "count is %" PRId64
                ", but the allocation of device_pointer ends before that many %s",
                count, csl_type_name(type));
    return CSL_OK;
}

csl_status csl_buffer_borrow(csl_context *context, void *device_pointer, csl_type type,
                             int64_t count, const csl_borrow_options *options,
                             csl_buffer **buffer) {
    CSL_CLEAR_OUTPUT(buffer);
    CSL_DEFAULT_OPTIONS(options);
    CSL_TRY(csl_check_size(type, count, "the buffer"));
    CSL_ENTER(context, count ? CSL_QUEUES : CSL_WAITS);
    nv_address address = (uintptr_t)device_pointer;
    if (count) {
        CSL_TRY(check_device_pointer(context, address, type, count));
        CSL_TRY(csl_buffer_new(context->cuda, NULL, address, type, count, buffer));
        (*buffer)->waits_on_release = !options->skip_wait_on_release;
        atomic_store(&(*buffer)->exposed, !options->reports_changes);
    } else {
        /* An empty tensor's pointer is often NULL. */
        CSL_TRY(csl_allocate(context, type, 0, buffer));
    }
    (*buffer)->release = options->release;
    (*buffer)->owner = options->owner;
    return CSL_OK;
}

static csl_status check_array(csl_context *context, csl_array array, const char *name) {
    CSL_TRY(csl_check_size(array.type, array.count, name));
    if (!array.count)
        return CSL_OK;
    CSL_REQUIRE(array.data, "%s has no data", name);
    struct pointer_facts facts;
    CSL_TRY(ask_driver(context, (uintptr_t)array.data, &facts));
    CSL_REQUIRE(facts.memory_type != NV_CU_MEMORYTYPE_DEVICE || facts.is_managed,
                "%s is device memory; borrow it with csl_buffer_borrow", name);
    return CSL_OK;
}

static csl_status check_twin(const csl_context *context, const csl_buffer *buffer, const char *name,
                             csl_array other, const char *other_name) {
    CSL_TRY(csl_check_buffer(context->cuda, buffer, 0, name));
    CSL_REQUIRE(other.type == buffer->type && other.count == buffer->count,
                "%s is %" PRId64 " %s, but %s is %" PRId64 " %s", other_name, other.count,
                csl_type_name(other.type), name, buffer->count, csl_type_name(buffer->type));
    return CSL_OK;
}

/* It waits, since a copy from pinned memory would otherwise go on reading the caller's array. */
static csl_status write_array(csl_context *context, csl_buffer *buffer, csl_array array) {
    csl_count_write(context, buffer);
    if (array.count)
        CSL_TRY(CSL_DRIVER(context, cuMemcpyHtoDAsync_v2, buffer->address, array.data,
                           csl_held_bytes(buffer), context->raw_stream));
    return CSL_DRIVER(context, cuStreamSynchronize, context->raw_stream);
}

csl_status csl_upload_new(csl_context *context, csl_array array, const char *name,
                          csl_buffer **buffer) {
    CSL_TRY(check_array(context, array, name));
    CSL_AUTO csl_buffer *made = NULL;
    CSL_TRY(csl_allocate(context, array.type, array.count, &made));
    CSL_TRY(write_array(context, made, array));
    *buffer = csl_retain(made);
    return CSL_OK;
}

csl_status csl_buffer_from_host(csl_context *context, csl_array array, csl_buffer **buffer) {
    CSL_CLEAR_OUTPUT(buffer);
    CSL_ENTER(context, CSL_WAITS);
    return csl_upload_new(context, array, "array", buffer);
}

csl_status csl_buffer_upload(csl_context *context, csl_buffer *buffer, csl_array array) {
    CSL_ENTER(context, CSL_WAITS);
    CSL_TRY(check_twin(context, buffer, "buffer", array, "array"));
    CSL_TRY(check_array(context, array, "array"));
    return write_array(context, buffer, array);
}

csl_status csl_buffer_download(csl_context *context, csl_buffer *buffer, csl_array array) {
    CSL_ENTER(context, CSL_WAITS);
    CSL_TRY(check_twin(context, buffer, "buffer", array, "array"));
    CSL_TRY(check_array(context, array, "array"));
    CSL_TRY(csl_report_late(context));
    return csl_read(context, buffer->address, array.data, csl_held_bytes(buffer));
}

csl_status csl_buffer_copy(csl_context *context, csl_buffer *to, csl_buffer *from) {
    CSL_ENTER(context, CSL_QUEUES);
    CSL_TRY(csl_check_buffer(context->cuda, from, 0, "from"));
    CSL_TRY(check_twin(context, to, "to", csl_array_of(from->type, NULL, from->count), "from"));
    CSL_TRY(csl_require_apart(csl_extent_of(to, to->count), "to", csl_extent_of(from, to->count),
                              "from"));
    csl_count_write(context, to);
    if (!to->count)
        return CSL_OK;
    return CSL_DRIVER(context, cuMemcpyDtoDAsync_v2, to->address, from->address, csl_held_bytes(to),
                      context->raw_stream);
}

csl_status csl_read_index(csl_context *context, const csl_buffer *buffer, int64_t position,
                          int64_t *index) {
    int32_t narrow = 0;
    if (buffer->type == CSL_I64)
        return csl_read(context, csl_address(buffer, position), index, sizeof *index);
    CSL_TRY(csl_read(context, csl_address(buffer, position), &narrow, sizeof narrow));
    *index = narrow;
    return CSL_OK;
}
