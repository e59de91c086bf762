/* One of cuSPARSE's opaque objects, with what destroys it. */
#ifndef CSL_API_DESCRIPTOR_H
#define CSL_API_DESCRIPTOR_H

#include "api/core/buffer.h"

#include <csl/spmat.h>

struct csl_descriptor {
    void *raw;
    csl_library *library; /* not held: its owner outlives it */
    unsigned destroy;     /* a function id */
};

void csl_descriptor_free(struct csl_descriptor *descriptor);
#define CSL_AUTO_DESCRIPTOR __attribute__((cleanup(csl_descriptor_free))) struct csl_descriptor

/* The same from a destructor, for an object that may hold CUDA resources. If queued work uses
 * those, it first waits for the context. */
void csl_descriptor_free_on(const csl_context *context, struct csl_descriptor *descriptor,
                            bool is_used_by_work);

/* Frees what it holds, and gives the place for a new object. */
void **csl_descriptor_reset(struct csl_descriptor *descriptor, csl_library *library,
                            unsigned destroy);
#define CSL_INTO(descriptor, library, destroy)                                                     \
    csl_descriptor_reset(descriptor, library, CSL_ID_##destroy)

/* A descriptor that an operand keeps. It is made on first request, by whichever thread wins. */
struct csl_kept {
    _Atomic(void *) raw;
};

/* Keeps *made unless one is kept already, and returns the one that is. */
void *csl_keep_descriptor(struct csl_kept *slot, struct csl_descriptor *made);
void csl_drop_descriptor(struct csl_kept *slot, csl_library *library, unsigned destroy);

static inline int csl_nv_op(csl_op op) {
    if (op == CSL_OP_NONE)
        return NV_CUSPARSE_OPERATION_NON_TRANSPOSE;
    return op == CSL_OP_TRANSPOSE ? NV_CUSPARSE_OPERATION_TRANSPOSE
                                  : NV_CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE;
}

static inline int csl_nv_base(int base) {
    return base ? NV_CUSPARSE_INDEX_BASE_ONE : NV_CUSPARSE_INDEX_BASE_ZERO;
}

static inline int csl_nv_triangle(csl_triangle triangle) {
    return triangle == CSL_UPPER ? NV_CUSPARSE_FILL_MODE_UPPER : NV_CUSPARSE_FILL_MODE_LOWER;
}

static inline int csl_nv_diagonal(csl_diagonal diagonal) {
    return diagonal == CSL_UNIT ? NV_CUSPARSE_DIAG_TYPE_UNIT : NV_CUSPARSE_DIAG_TYPE_NON_UNIT;
}

/* For a real type there is nothing to conjugate. */
static inline csl_op csl_plain_op(csl_op op, csl_type type) {
    return op == CSL_OP_CONJUGATE_TRANSPOSE && !csl_is_complex(type) ? CSL_OP_TRANSPOSE : op;
}

#endif
