/* A strategy made real: the descriptors, copies and workspace for one way to do a product. */
#ifndef CSL_API_ROUTE_H
#define CSL_API_ROUTE_H

#include "api/ops/product/strategy.h"
#include "api/prepare/sparse.h"

struct csl_route {
    bool built, may_wait;
    struct csl_strategy strategy;
    struct csl_sparse sparse;
    int op, algorithm, compute_type; /* cuSPARSE's numbers */
    /* With no descriptor a, the product is done in pieces: each matrix, `width` columns
     * at a time. */
    struct csl_descriptor a;
    int64_t width;
    struct csl_port b, c;
    csl_buffer *workspace;
};

/* Leaves it unbuilt if it would hold more than budget bytes. It must be freed in any case. */
csl_status csl_route_build(csl_plan *plan, const struct csl_task *task,
                           const struct csl_strategy *strategy, size_t budget,
                           struct csl_route *route);
void csl_route_free(struct csl_route *route);

csl_status csl_route_run(csl_plan *plan, struct csl_route *route, struct csl_scalars *scalars,
                         const struct csl_view *b, const struct csl_view *c, bool reads_c);

size_t csl_route_bytes(const struct csl_route *route);

void csl_route_describe(const struct csl_route *route, char *text, size_t size);

#endif
