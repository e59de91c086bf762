/* What the driver knows of the caller's pointers. */
#ifndef CSL_API_POINTER_H
#define CSL_API_POINTER_H

#include "api/core/buffer.h"

struct csl_pointer_facts {
    void *context;
    unsigned memory_type, is_managed;
    int device;
    nv_address start; /* of the allocation, or of the reserved range */
    size_t size;
};

/* A pointer that CUDA does not know gets zeros. */
csl_status csl_ask_about_pointer(csl_context *context, nv_address address,
                                 struct csl_pointer_facts *facts);

#endif
