#include "api/core/room.h"

/* The driver takes memory for kernels 2 MiB at a time, and cannot use a device's last 3. */
enum { SPARE_BYTES = 16 << 20 };

csl_status csl_make_room(csl_context *context, size_t wanted, size_t *unused) {
    size_t total;
    CSL_TRY(CSL_DRIVER(context, cuMemGetInfo_v2, unused, &total));
    if (*unused >= SPARE_BYTES + wanted)
        return CSL_OK;
    csl_give_back_memory(context->cuda);
    return CSL_DRIVER(context, cuMemGetInfo_v2, unused, &total);
}

csl_status csl_require_room(csl_context *context, size_t needed) {
    size_t unused = 0;
    if (context->has_room && !needed)
        return CSL_OK;
    CSL_TRY(csl_make_room(context, needed, &unused));
    context->has_room = unused >= SPARE_BYTES + needed;
    if (!context->has_room)
        return CSL_FAIL(CSL_ERR_NO_DEVICE_MEMORY,
                        "out of GPU memory: %zu MiB must be free for NVIDIA's libraries to load "
                        "their kernels and work, and %zu are",
                        (SPARE_BYTES + needed) >> 20, unused >> 20);
    return CSL_OK;
}

csl_status csl_require_room_once(csl_context *context, const int64_t *facts, size_t count) {
    uint64_t hash = 2 * (uint64_t)context->version + (uint64_t)context->mode;
    for (size_t i = 0; i < count; i++)
        hash = (hash << 29 ^ hash >> 35 ^ (uint64_t)facts[i]) * 0x9e3779b97f4a7c15;
    size_t bit = (hash >> 40) % CSL_KNOWN_CALL_BITS;
    _Atomic uint64_t *word = &context->cuda->site->known_calls[bit / 64];
    if (atomic_load_explicit(word, memory_order_relaxed) >> bit % 64 & 1)
        return CSL_OK;
    CSL_TRY(csl_require_room(context, 0));
    atomic_fetch_or(word, (uint64_t)1 << bit % 64);
    return CSL_OK;
}
