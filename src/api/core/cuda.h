/* A CUDA context, with our kernels in it. */
#ifndef CSL_API_CUDA_H
#define CSL_API_CUDA_H

#include "api/core/modules.h"
#include "api/core/object.h"

struct csl_cuda {
    struct csl_object object;
    csl_library *driver;
    void *raw;
    int device, capability;
    bool primary;   /* retained by us */
    unsigned forks; /* how many forks lay behind the process that made it */
    struct csl_modules *modules;
};

struct csl_stream {
    struct csl_object object;
    csl_cuda *cuda;
    void *raw;
    bool owned;
};

/* While one is open, its CUDA context is the thread's current one. */
struct csl_visit {
    csl_cuda *pushed;
};

csl_status csl_visit_begin(struct csl_visit *visit, csl_cuda *cuda);
void csl_visit_end(struct csl_visit *visit);

/* For destructors, which leave the last error alone. False if CUDA must not be called. */
bool csl_visit_begin_quietly(struct csl_visit *visit, csl_cuda *cuda);

#define CSL_VISIT_VARIABLE __attribute__((cleanup(csl_visit_end))) struct csl_visit
#define CSL_VISIT(cuda)                                                                            \
    CSL_VISIT_VARIABLE visit = {0};                                                                \
    CSL_TRY(csl_visit_begin(&visit, cuda))

/* The thread's current CUDA context, or failing that the device's primary one. */
csl_status csl_cuda_current_or(int device, csl_cuda **cuda);

/* Wraps a stream that is known to be in this CUDA context. */
csl_status csl_stream_wrap(csl_cuda *cuda, void *raw, csl_stream **stream);

#endif
