/* The inside of a triangular solve's plan, and the two ways in which cuSPARSE does the work. */
#ifndef CSL_API_SOLVE_H
#define CSL_API_SOLVE_H

#include "api/prepare/plan.h"
#include "api/prepare/sparse.h"

struct csl_solve {
    csl_plan plan;
    const struct csl_solver *solver;
    bool vectors;
    csl_op op; /* applies to sparse, which may already be A's transpose */
    struct csl_sparse sparse;
    csl_buffer *diagonal; /* positions; NULL for a unit diagonal */
    struct csl_descriptor a, triangle, analysis;
    uint64_t analysed;     /* the values stamp that the analysis holds */
    unsigned late_reports; /* the context's, when the diagonal was last looked at */
    bool stands_in;        /* sparse is one stored zero, for a unit triangle with no entries */
    struct csl_annex annex;
    const struct csl_annex *detour; /* that, if the present call must use it */
    struct csl_port b, c;
    csl_buffer *workspace; /* NULL if the solution is empty */
};

struct csl_solver {
    const char *remark; /* for the description */
    /* Opens the ports for these operands, makes the workspace, and analyses sparse. */
    csl_status (*analyse)(struct csl_solve *solve, const struct csl_view *b,
                          const struct csl_view *c);
    /* After the values of sparse changed. NULL if the analysis has no copy of them. */
    csl_status (*update)(struct csl_solve *solve);
    csl_status (*apply)(struct csl_solve *solve, const void *alpha);
};

/* SpSV and SpSM (solve_generic.c). */
extern const struct csl_solver csl_generic_solver;

/* bsrsm2 with blocks of one element, which needs narrow CSR and no op (solve_blocks.c). */
extern const struct csl_solver csl_block_solver;

#endif
