/* What every kind of plan has. Each kind's struct starts with it. */
#ifndef CSL_API_PLAN_H
#define CSL_API_PLAN_H

#include "api/core/scalar.h"
#include "api/operands/dense.h"
#include "api/operands/spmat.h"
#include "api/prepare/port.h"

struct csl_plan {
    struct csl_object object;
    csl_context *context;
    csl_spmat *matrix;
    uint64_t structure; /* the matrix's stamp when the plan was made */
    struct csl_dense *operands[2];
    csl_allocator *allocate; /* csl_temporary behind a one-call form */
    csl_buffer *scalar_slots;
    _Atomic size_t memory;
};

enum csl_lifetime { CSL_ONE_CALL, CSL_LASTING };

/* Checks that the operands belong with the context, and holds them. names: matrix, then the two. */
csl_status csl_plan_begin(csl_plan *plan, csl_context *context, enum csl_lifetime lifetime,
                          csl_spmat *matrix, struct csl_dense *first, struct csl_dense *second,
                          const char *const names[3]);
void csl_plan_end(csl_plan *plan);

static inline bool csl_plan_is_lasting(const csl_plan *plan) {
    return plan->allocate == csl_allocate;
}

/* Fails unless the plan is there, and of this kind. */
csl_status csl_check_plan(const csl_plan *plan, const struct csl_class *kind);

/* Fails if the matrix's structure has changed since the plan was made. */
csl_status csl_check_fresh(const csl_plan *plan);

/* Replaces a NULL *operand with the planned one, or checks that it is like it. */
csl_status csl_plan_operand(const csl_plan *plan, size_t which, const char *name,
                            struct csl_dense **operand);

/* Fails if a dense output overlaps the plan's matrix or a dense input. */
csl_status csl_check_output(const csl_plan *plan, const struct csl_dense *input,
                            const struct csl_dense *output, const char *const names[3]);

/* A, x, y for vectors, and A, B, C for matrices. */
const char *const *csl_operand_names(bool vectors);

#endif
