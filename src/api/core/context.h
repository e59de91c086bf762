/* The inside of a context, and the bracket around every call that uses one. */
#ifndef CSL_API_CONTEXT_H
#define CSL_API_CONTEXT_H

#include "api/core/cuda.h"

#include <csl/context.h>

enum { CSL_POOL_BLOCKS = 8 };

struct csl_context {
    struct csl_object object;
    csl_cuda *cuda;
    csl_library *library;
    int version;
    void *handle;
    bool owns_handle, given_up;
    atomic_bool exposed; /* the caller has the handle, and may change its stream or pointer mode */
    csl_stream *stream;  /* NULL for the default stream */
    void *raw_stream;

    _Atomic uintptr_t user; /* the thread that is inside, or 0 */
    int depth;
    bool capturing;
    int mode, callers_mode; /* pointer modes */

    csl_buffer *pool[CSL_POOL_BLOCKS];
    csl_buffer *scalar_slots;
    csl_buffer *late_row; /* a k_findings position: the row whose diagonal became zero */
    bool late_armed, late_in_graph;
    unsigned late_reports; /* how often late_row has been reported and cleared */
};

enum csl_manner {
    CSL_QUEUES, /* only queues work, so it can be captured */
    CSL_WAITS   /* allocates or synchronises */
};

struct csl_use {
    csl_context *context;
    struct csl_visit visit;
};

csl_status csl_enter(struct csl_use *use, csl_context *context, enum csl_manner manner,
                     const char *function);
void csl_leave(struct csl_use *use);

/* For the rest of the scope this thread has the context, its CUDA context is current, and the
 * pointer mode is host. One entry may nest in another. */
#define CSL_ENTER(context, manner)                                                                 \
    __attribute__((cleanup(csl_leave))) struct csl_use use = {0};                                  \
    CSL_TRY(csl_enter(&use, context, manner, __func__))

#define CSL_SPARSE(context, name, ...)                                                             \
    CSL_CALL((context)->library, name, (context)->handle, __VA_ARGS__)
#define CSL_DRIVER(context, name, ...) CSL_CALL((context)->cuda->driver, name, __VA_ARGS__)

/* Until the outermost entry is left. */
csl_status csl_use_pointer_mode(csl_context *context, int mode);

/* Waits for the stream, and copies bytes from the device. */
csl_status csl_read(csl_context *context, nv_address from, void *to, size_t bytes);

/* Fails unless an operand was made with the context's cuSPARSE. */
csl_status csl_check_library(const csl_context *context, const csl_library *library,
                             const char *name);

#endif
