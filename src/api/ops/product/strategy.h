/* How an SpMV or SpMM is to be done. The choice depends on structure and release,
 * never on timing. */
#ifndef CSL_API_STRATEGY_H
#define CSL_API_STRATEGY_H

#include "api/prepare/plan.h"
#include "api/prepare/profile.h"

#include <csl/product.h>

struct csl_task {
    const csl_context *context;
    const csl_spmat *A;
    csl_op op;
    struct csl_view b, c; /* op(B) and C */
    bool vectors, lasting;
    const csl_product_options *options;
};

/* Whether all three operands have one standard type. */
static inline bool csl_is_uniform(const struct csl_task *t) {
    return csl_is_standard(t->c.type) && csl_spmat_type(t->A) == t->c.type;
}

enum csl_form {
    CSL_AS_STORED,
    CSL_AS_ROWS,   /* a CSR copy of op(A) */
    CSL_AS_COO,    /* CSR with each entry's row listed */
    CSL_AS_SLICES, /* a Sliced-ELL copy of CSR, if its padding is small */
    CSL_AS_NOTHING /* A has no entries, so C is only scaled */
};

struct csl_strategy {
    enum csl_form form;
    csl_algorithm algorithm; /* for the form's format; never CSL_ALG_AUTO */
    bool preprocess;
    bool as_vectors; /* an SpMV for each column */
    enum csl_staging b, c;
    bool tuned;          /* to be refined by csl_tune, once op(A) is there as CSR */
    bool may_copy;       /* tuning may copy the values */
    bool no_gain;        /* tuning found that a transposed copy is no faster than A as it is */
    int64_t most_stored; /* values, with their padding, that slices may have */
};

/* The plainest way that is right. It has a copy only if cuSPARSE cannot do without. */
csl_status csl_plain_strategy(const struct csl_task *task, struct csl_strategy *strategy);

/* Whether the task is one that the rules of csl_tune were measured for. */
bool csl_may_tune(const struct csl_task *task, const struct csl_strategy *plain);

/* The profile is of op(A) as CSR. */
void csl_tune(const struct csl_task *task, const struct csl_profile *profile,
              struct csl_strategy *strategy);

/* Whether an SpMV on this CSR form of A, its own arrays or a copy, must be done as COO. */
bool csl_risks_32_rows(const struct csl_task *task, bool is_copy);

/* Whether this is a plan's ALG3, and could wait for the GPU on CSR that is not preprocessed. */
bool csl_alg3_may_wait(const struct csl_task *task, const struct csl_strategy *strategy);

/* Whether one cuSPARSE call takes the whole batch. */
bool csl_is_one_batched_call(const struct csl_task *task, const struct csl_strategy *strategy);

/* cuSPARSE's number for an algorithm, or -1 if the format has no such. */
int csl_nv_algorithm(csl_format format, bool vectors, csl_algorithm algorithm);

#endif
