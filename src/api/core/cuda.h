/* A CUDA context, and a stream in one. */
#ifndef CSL_API_CUDA_H
#define CSL_API_CUDA_H

#include "api/core/site.h"
#include "loader/provided.h"
#include <csl/context.h>

/* CU_STREAM_PER_THREAD, which names another stream on each thread. */
#define CSL_PER_THREAD_STREAM ((void *)2)

struct csl_cuda {
    struct csl_object object;
    struct csl_home home;
    struct csl_home space;  /* whose memory it uses: its own, or if it is green the primary's */
    int capability;         /* 0 for the host */
    char place[24];         /* for messages: "device 0", or "the host" */
    size_t cache_limit;     /* that a new heap gets */
    bool primary;           /* retained by us */
    bool stages_host_pages; /* a copy from pageable memory has read it by the time it returns */
    struct csl_site *site;
    /* Gives the cuSPARSE or cuBLAS that goes with the driver, as csl_default_for does. */
    csl_status (*find_library)(const csl_component *component, const csl_open_options *options,
                               int capability, csl_library **library);
    csl_parallel parallel; /* the host's CUcontext, if the caller gave one */
};

struct csl_stream {
    struct csl_object object;
    csl_cuda *cuda;
    void *raw;
    bool owned;
};

/* Whether memory and streams of the one serve in the other. */
static inline bool csl_shares_memory(const csl_cuda *one, const csl_cuda *other) {
    return csl_is_same_home(&one->space, &other->space);
}

/* Fails unless that holds of the named object's and the context's. */
csl_status csl_require_together(const csl_cuda *own, const csl_cuda *wanted, const char *name);

/* Fails on the host, whose libraries these may be, saying what needs a GPU. */
csl_status csl_require_gpu(const csl_library *library, const char *what);

/* Fails unless the named library, which the caller gave, goes with the driver. */
csl_status csl_require_library(const csl_cuda *cuda, const csl_library *library, const char *name);

/* The host. `parallel` may be NULL. */
csl_status csl_cuda_on_host(const csl_parallel *parallel, csl_cuda **cuda);

/* The space of the CUDA context that a stream is in, given that context. */
csl_status csl_find_space(const struct csl_home *home, void *stream, struct csl_home *space);

/* Frees all that is cached on its device, in a visit (cache.c). */
void csl_give_back_memory(const csl_cuda *cuda);

/* The thread's current CUDA context, or failing that the device's primary one. */
csl_status csl_cuda_current_or(int device, csl_cuda **cuda);

/* Whether a stream has only a green context's part of the device. In a visit. */
bool csl_is_green(const csl_cuda *cuda, void *stream);

/* Wraps a stream that is known to be in this CUDA context, without touching it. */
csl_status csl_stream_wrap(csl_cuda *cuda, void *raw, csl_stream **stream);

#endif
