/* How an SpMV or SpMM is decided: facts go in, a recipe comes out, and a back end carries it out.
 * The choice changes nothing, and never depends on timing. */
#ifndef CSL_API_RECIPE_H
#define CSL_API_RECIPE_H

#include "api/prepare/plan.h"

#include <csl/product.h>

struct csl_facts {
    int version, capability;
    csl_spmat_fields a; /* the choice does not look at its buffers */
    csl_type type, index_type;
    int64_t stored, entries; /* A's values with their padding, and without */
    int64_t longest_row;
    bool aligned, rows_grouped;
    bool unchecked; /* so nothing may wait */
    bool steady;    /* every write to A's values is counted */
    csl_op op;
    struct csl_view b, c; /* op(B) and C */
    bool vectors, lasting, repeatable;
    csl_algorithm algorithm;
    size_t budget; /* bytes that may be held to go faster */
};

/* Whether all three operands have one standard type. */
static inline bool csl_is_uniform(const struct csl_facts *facts) {
    return csl_is_standard(facts->c.type) && facts->type == facts->c.type;
}

enum csl_form {
    CSL_AS_STORED,
    CSL_AS_NOTHING,   /* A has no entries, so C is only scaled */
    CSL_WITH_OFFSETS, /* COO, read as CSR */
    CSL_AS_ROWS,      /* a CSR structure of op(A), with a map to A's values */
    CSL_SCATTERED     /* each stored row is added into C, in any order */
};

struct csl_recipe {
    const struct csl_backend *backend;
    const char *why;
    enum csl_form form;
    bool copies_values;   /* for as long as they stay the same */
    bool fetches_scalars; /* the back end takes them only from the host */
    size_t spare;         /* what is left of the budget */
};

/* Each function gets `size` bytes of state, which start as zeros. */
struct csl_backend {
    size_t size;
    csl_status (*build)(void *state, csl_plan *plan, const struct csl_facts *facts,
                        const struct csl_recipe *recipe);
    csl_status (*run)(void *state, csl_plan *plan, const struct csl_run *run,
                      struct csl_scalars *scalars);
    size_t (*bytes)(const void *state);
    void (*describe)(const void *state, char *text, size_t size); /* appends */
    void (*free)(void *state);                                    /* also after a failed build */
};

extern const struct csl_backend csl_by_cusparse, csl_by_kernels;

struct csl_recipe csl_choose(const struct csl_facts *t);

/* Why cuSPARSE must not get these operands as they are stored, on some card; NULL if it may. */
const char *csl_objection(const struct csl_facts *t);

/* cuSPARSE's number for an algorithm, or -1 if the format has no such. */
int csl_nv_algorithm(csl_format format, bool vectors, csl_algorithm algorithm);

#endif
