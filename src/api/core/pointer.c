/* Asking about the caller's pointers, and borrowing them. */
#include "api/core/pointer.h"

#include <stdlib.h>

csl_status csl_ask_about_pointer(csl_context *context, nv_address address,
                                 struct csl_pointer_facts *facts) {
    int attributes[] = {
        NV_CU_POINTER_ATTRIBUTE_CONTEXT,          NV_CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
        NV_CU_POINTER_ATTRIBUTE_IS_MANAGED,       NV_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
        NV_CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, NV_CU_POINTER_ATTRIBUTE_RANGE_SIZE,
    };
    void *answers[] = {&facts->context, &facts->memory_type, &facts->is_managed,
                       &facts->device,  &facts->start,       &facts->size};
    *facts = (struct csl_pointer_facts){0};
    return CSL_DRIVER(context, cuPointerGetAttributes, CSL_COUNT(attributes), attributes, answers,
                      address);
}

/* A reserved range is mapped piece by piece, and each piece is opened to a device on its own. */
static csl_status check_mapped(csl_context *context, nv_address address, size_t bytes) {
    int attributes[] = {NV_CU_POINTER_ATTRIBUTE_ACCESS_FLAGS,
                        NV_CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR,
                        NV_CU_POINTER_ATTRIBUTE_MAPPING_SIZE};
    for (nv_address at = address; at < address + bytes;) {
        unsigned access = 0;
        nv_address start = 0;
        size_t size = 0;
        void *answers[] = {&access, &start, &size};
        CSL_TRY(CSL_DRIVER(context, cuPointerGetAttributes, CSL_COUNT(attributes), attributes,
                           answers, at));
        CSL_REQUIRE(access && start + size > at,
                    "the memory of device_pointer is not mapped for this device from byte %llu on",
                    at - address);
        at = start + size;
    }
    return CSL_OK;
}

static csl_status check_device_pointer(csl_context *context, nv_address address, csl_type type,
                                       int64_t count) {
    const struct csl_home *space = &context->cuda->space;
    struct csl_pointer_facts facts;
    size_t bytes = csl_bytes(type, count);
    CSL_REQUIRE(address, "device_pointer is NULL, which is not device memory");
    CSL_TRY(csl_ask_about_pointer(context, address, &facts));
    CSL_REQUIRE(facts.memory_type == NV_CU_MEMORYTYPE_DEVICE || facts.is_managed,
                "device_pointer %#llx is not device memory; upload host data instead", address);
    /* Memory from pools and from the virtual memory API belongs to a device, not to a context. */
    CSL_REQUIRE(facts.is_managed ||
                    (facts.context ? facts.context == space->raw : facts.device == space->device),
                "device_pointer belongs to another CUDA context or device");
    CSL_REQUIRE(address % csl_type_size(type) == 0, "device_pointer %#llx is not aligned for %s",
                address, csl_type_name(type));
    CSL_REQUIRE(address + bytes <= facts.start + facts.size,
                "count is %" PRId64
                ", but the allocation of device_pointer ends before that many %s",
                count, csl_type_name(type));
    return facts.context || facts.is_managed ? CSL_OK : check_mapped(context, address, bytes);
}

static csl_status wrap(csl_context *context, nv_address address, csl_type type, int64_t count,
                       const csl_borrow_options *options, csl_buffer **buffer) {
    CSL_TRY(check_device_pointer(context, address, type, count));
    CSL_AUTO csl_buffer *made = NULL;
    CSL_TRY(csl_buffer_new(context->cuda, NULL, address, type, count, &made));
    made->block = calloc(1, sizeof *made->block);
    if (!made->block)
        return CSL_FAIL_NO_MEMORY();
    made->waits_on_release = !options->skip_wait_on_release;
    atomic_store(&made->exposed, !options->reports_changes);
    *buffer = csl_retain(made);
    return CSL_OK;
}

csl_status csl_buffer_borrow(csl_context *context, void *device_pointer, csl_type type,
                             int64_t count, const csl_borrow_options *options,
                             csl_buffer **buffer) {
    CSL_CLEAR_OUTPUT(buffer);
    CSL_DEFAULT_OPTIONS(options);
    CSL_TRY(csl_check_size(type, count, "the buffer"));
    CSL_ENTER(context, CSL_SETS);
    /* An empty tensor's pointer is often NULL, which cuSPARSE refuses. */
    CSL_TRY(count ? wrap(context, (uintptr_t)device_pointer, type, count, options, buffer)
                  : csl_allocate_alone(context, type, 0, buffer));
    (*buffer)->release = options->release;
    (*buffer)->owner = options->owner;
    return CSL_OK;
}
