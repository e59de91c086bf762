/* Device memory that knows its type, length and CUDA context, and counts its writes, so that
 * nothing computed from it goes stale. <csl/csl.h> has the rules that all calls share. */
#ifndef CSL_BUFFER_H
#define CSL_BUFFER_H

#include <csl/types.h>

CSL_BEGIN_DECLS

/* A new buffer of zeros, or with a copy of a host array. */
CSL_API csl_status csl_buffer_create(csl_context *context, csl_type type, int64_t count,
                                     csl_buffer **buffer);
CSL_API csl_status csl_buffer_from_host(csl_context *context, csl_array array, csl_buffer **buffer);

typedef struct csl_borrow_options {
    void (*release)(void *owner); /* called once our work on it is done, unless borrowing fails */
    void *owner;
    bool reports_changes;      /* a promise to call csl_buffer_changed; lets plans keep copies */
    bool skip_wait_on_release; /* the caller keeps the memory until the queued work is done */
    void *reserved[4];
} csl_borrow_options;

/* Wraps the caller's device memory. Host pointers, misaligned ones, other devices', unmapped
 * ranges and overruns of the allocation are refused. The caller vouches for the rest: type, length
 * within the allocation, lifetime, order against its own streams, and that indices do not change
 * unreported. The host takes any memory that the CPU can read, and cannot see where it ends. */
CSL_API csl_status csl_buffer_borrow(csl_context *context, void *device_pointer, csl_type type,
                                     int64_t count, const csl_borrow_options *options,
                                     csl_buffer **buffer);

/* A range of elements, sharing the memory and its write count. Any thread. */
CSL_API csl_status csl_buffer_view(csl_buffer *buffer, int64_t first, int64_t count,
                                   csl_buffer **view);

/* Types and counts must match; take a view for a part. Both wait until the copy is done. */
CSL_API csl_status csl_buffer_upload(csl_context *context, csl_buffer *buffer, csl_array array);
CSL_API csl_status csl_buffer_download(csl_context *context, csl_buffer *buffer, csl_array array);

/* Both only queue the work, and can be captured. to and from must match and not overlap. */
CSL_API csl_status csl_buffer_copy(csl_context *context, csl_buffer *to, csl_buffer *from);
CSL_API csl_status csl_buffer_zero(csl_context *context, csl_buffer *buffer);

/* The rest may be called from any thread, and never fail; they give 0 or NULL for NULL. */
CSL_API csl_type csl_buffer_type(const csl_buffer *buffer);
CSL_API int64_t csl_buffer_count(const csl_buffer *buffer);

/* The device pointer, for reading only. Once it is lent in any way, the last release waits for the
 * whole device. */
CSL_API const void *csl_buffer_const_raw(const csl_buffer *buffer);

/* The device pointer, for writing until csl_buffer_end_loan, which counts as one write. Order that
 * work before the context's next. */
CSL_API void *csl_buffer_begin_loan(csl_buffer *buffer);
CSL_API void csl_buffer_end_loan(csl_buffer *buffer);

/* The device pointer, for writing at any time. Plans then read its values anew on every run; a
 * change to indices must still be reported. */
CSL_API void *csl_buffer_raw(csl_buffer *buffer);

/* Reports a write that did not go through this API. */
CSL_API void csl_buffer_changed(csl_buffer *buffer);

CSL_END_DECLS
#endif
