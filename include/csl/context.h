/* CUDA contexts, streams and cuSPARSE contexts. <csl/csl.h> has the rules that all calls share. */
#ifndef CSL_CONTEXT_H
#define CSL_CONTEXT_H

#include <csl/memory.h>

CSL_BEGIN_DECLS

/* Devices besides the GPUs, which count from 0. On the host, what would lend or take one of
 * NVIDIA's handles gives NULL or CSL_ERR_UNSUPPORTED, as do custom operators. */
enum {
    CSL_DEVICE_HOST = -1, /* the CPU; it needs no NVIDIA file */
    CSL_DEVICE_ANY = -2   /* for a context: the first GPU that works, or else the host */
};

/* A device's primary CUDA context, which the CUDA runtime and PyTorch use too, or the host's
 * stand-in for one. Any thread. The caller releases *cuda. Errors: those of csl_device_query. */
CSL_API csl_status csl_cuda_create(int device, csl_cuda **cuda);

/* The same for the caller's CUcontext, or with NULL for the thread's current one. It stays the
 * caller's, and must outlive everything made on it. A green context shares memory and streams with
 * its device's primary one. */
CSL_API csl_status csl_cuda_adopt(void *cu_context, csl_cuda **cuda);

/* The CUcontext, lent, and its device's number; NULL and -1 for NULL. Any thread. */
CSL_API void *csl_cuda_raw(const csl_cuda *cuda);
CSL_API int csl_cuda_device(const csl_cuda *cuda);

/* A new stream, which does not synchronise with the default one. Any thread. The caller releases
 * *stream. Errors: CSL_ERR_NVIDIA, CSL_ERR_FORKED. */
CSL_API csl_status csl_stream_create(csl_cuda *cuda, csl_stream **stream);

/* The same for the caller's CUstream or cudaStream_t, which may be the per-thread default stream or
 * a green context's. It is only touched by calls that queue work on it or wait for it, so the
 * caller may destroy it after the last of those. CSL_ERR_ARGUMENT if it is from another CUDA
 * context. */
CSL_API csl_status csl_stream_borrow(csl_cuda *cuda, void *cu_stream, csl_stream **stream);

/* Waits for the stream. Any thread. Late errors are left to csl_context_synchronize. */
CSL_API csl_status csl_stream_synchronize(csl_stream *stream);

/* The CUstream, lent; NULL, the default stream, for NULL. Any thread. */
CSL_API void *csl_stream_raw(const csl_stream *stream);

/* The caller's parallel-for, which the host uses for products and vector operations. It is copied,
 * and must work while the context lives. Results have the same bits with it and without. */
typedef struct csl_parallel {
    /* Calls task(job, i) once for each i from 0 to count - 1, in any order and on any threads, and
     * returns when all are done. No task waits for another. It must not use this context. */
    void (*run)(void *state, int count, void (*task)(void *job, int i), void *job);
    void *state;
    void *reserved[4];
} csl_parallel;

/* Zero, or a NULL pointer, means the default cuSPARSE on device 0 and its default stream. Where
 * CSL_DEVICE_ANY falls back on the host, it does without library and allocator. */
typedef struct csl_context_options {
    int device; /* unless cuda or stream says where */
    csl_cuda *cuda;
    csl_stream *stream;
    csl_library *library;           /* cuSPARSE 11.7.5 or newer */
    const csl_allocator *allocator; /* for all the device memory that the context allocates */
    const csl_parallel *parallel;   /* a GPU ignores it */
    void *reserved[4];
} csl_context_options;

/* Errors, for a GPU: those of csl_gpu_check, so this alone tells a program to take a CPU path of
 * its own. */
CSL_API csl_status csl_context_create(const csl_context_options *options, csl_context **context);

/* The GPU's number, or CSL_DEVICE_HOST; that for NULL too. Any thread. */
CSL_API int csl_context_device(const csl_context *context);

/* Why the context is on the host, lent for as long as it lives; NULL if it is on a GPU, and for
 * NULL. Unless status is NULL, it gets the first GPU's failure, or CSL_OK if none was tried. Any
 * thread; never fails. */
CSL_API const char *csl_context_why_not_gpu(const csl_context *context, csl_status *status);

/* Wraps a cusparseHandle_t, with its stream. The handle stays the caller's and must outlive the
 * context, whose release puts it back on its own stream. It must come from options->library (by
 * default, the copy in the process) and from options->cuda (by default, the thread's current CUDA
 * context, or else the device's). */
CSL_API csl_status csl_context_adopt(void *handle, const csl_context_options *options,
                                     csl_context **context);

/* Lends the cusparseHandle_t; NULL for NULL. Bind the context around raw calls. The context follows
 * a stream that is set through the handle. */
CSL_API void *csl_context_raw(csl_context *context);

/* Waits for the context's work, and makes the handle the caller's to destroy. If its stream was
 * made by us, it is put on the default stream. The context and its plans refuse all further work,
 * and must still be released. */
CSL_API csl_status csl_context_give_up(csl_context *context, void **handle);

/* What the context is made on, lent for as long as it lives; NULL or 0 for NULL. Any thread. The
 * host has no library, and its version, INT_MAX, is later than every release. */
CSL_API csl_cuda *csl_context_cuda(const csl_context *context);
CSL_API csl_library *csl_context_library(const csl_context *context);
CSL_API int csl_context_version(const csl_context *context);

/* Makes the CUDA context current on this thread, for raw calls, and undoes that. They nest.
 * Unbinding is CSL_ERR_ARGUMENT if another CUDA context is current. */
CSL_API csl_status csl_context_bind(csl_context *context);
CSL_API csl_status csl_context_unbind(csl_context *context);

/* CSL_ERR_ARGUMENT unless the stream is in the context's CUDA context. Any thread. */
CSL_API csl_status csl_context_check_stream(const csl_context *context, const csl_stream *stream);

/* NULL is the default stream. Later work is ordered after what the context has already queued,
 * without waiting. That leaves out raw calls and replays on a borrowed stream. */
CSL_API csl_status csl_context_set_stream(csl_context *context, csl_stream *stream);

/* The caller releases *stream, which is NULL for the default stream. */
CSL_API csl_status csl_context_stream(csl_context *context, csl_stream **stream);

/* Where raw calls on the handle take their scalars from. The safe API's calls go by each
 * csl_scalar, and leave this as it was. */
typedef enum csl_pointer_mode { CSL_POINTER_HOST, CSL_POINTER_DEVICE } csl_pointer_mode;
CSL_API csl_status csl_context_pointer_mode(csl_context *context, csl_pointer_mode *mode);
CSL_API csl_status csl_context_set_pointer_mode(csl_context *context, csl_pointer_mode mode);

/* Waits for the context's work. Reports, once, what only the data could show: CSL_ERR_SINGULAR for
 * a diagonal that became zero under a plan. So does every call that returns data to the host. */
CSL_API csl_status csl_context_synchronize(csl_context *context);

/* A plan's context, lent, and the device memory that it holds; NULL and 0 for NULL. Any thread.
 * csl_describe says what the plan chose. */
CSL_API csl_context *csl_plan_context(const csl_plan *plan);
CSL_API size_t csl_plan_memory(const csl_plan *plan);

CSL_END_DECLS
#endif
