/* A cuSPARSE handle of our own on a stream of our own. It is for objects of cuSPARSE's that
 * remember their handle, and free memory on whichever stream that has when they are destroyed. */
#ifndef CSL_API_ANNEX_H
#define CSL_API_ANNEX_H

#include "api/core/visit.h"

/* It starts as zeros. */
struct csl_annex {
    void *handle, *stream;
    nv_cusparseDestroy destroy; /* its library stays mapped */
};

/* Unless it is open. */
csl_status csl_annex_open(struct csl_annex *annex, csl_library *cusparse,
                          const struct csl_home *home);

/* In a visit. */
void csl_annex_close(const struct csl_annex *annex, csl_library *driver);

#endif
