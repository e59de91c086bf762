/* Temporary device memory. A context keeps a few small blocks, so that one-call operations do not
 * allocate. Reuse is safe because all their work is ordered on the context's stream. */
#include "api/core/buffer.h"

enum { SMALLEST_BLOCK = 4 << 10, LARGEST_BLOCK = 16 << 20 };

static bool is_idle(csl_buffer *block) {
    return !block || atomic_load(&block->object.references) == 1;
}

/* The smallest idle block that fits, or else the smallest idle one, or NULL. */
static csl_buffer **choose_block(csl_context *context, int64_t bytes) {
    csl_buffer **fitting = NULL;
    csl_buffer **smallest = NULL;
    for (csl_buffer **block = context->pool; block < context->pool + CSL_POOL_BLOCKS; block++) {
        int64_t size = csl_buffer_count(*block);
        if (!is_idle(*block))
            continue;
        if (*block && size >= bytes && (!fitting || size < (*fitting)->count))
            fitting = block;
        if (!smallest || size < csl_buffer_count(*smallest))
            smallest = block;
    }
    return fitting ? fitting : smallest;
}

csl_status csl_temporary(csl_context *context, csl_type type, int64_t count, csl_buffer **buffer) {
    CSL_TRY(csl_check_size(type, count, "the workspace"));
    int64_t bytes = (int64_t)csl_bytes(type, count);
    csl_buffer **block = bytes <= LARGEST_BLOCK ? choose_block(context, bytes) : NULL;
    if (!block)
        return csl_allocate(context, type, count, buffer);
    if (!*block || (*block)->count < bytes) {
        int64_t size = SMALLEST_BLOCK;
        while (size < bytes)
            size *= 2;
        csl_release(*block);
        *block = NULL;
        CSL_TRY(csl_allocate(context, CSL_I8, size, block));
    }
    return csl_buffer_new(context->cuda, *block, (*block)->address, type, count, buffer);
}

csl_status csl_workspace(csl_context *context, csl_allocator *allocate, size_t bytes,
                         csl_buffer **buffer) {
    return allocate(context, CSL_I8, bytes < INT64_MAX ? (int64_t)bytes : INT64_MAX, buffer);
}
