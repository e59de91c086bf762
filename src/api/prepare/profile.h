/* Measuring the rows of CSR. */
#ifndef CSL_API_PROFILE_H
#define CSL_API_PROFILE_H

#include "api/operands/spmat.h"

struct csl_profile {
    int64_t entries, longest_row;
    bool coherent; /* most rows have their columns next to those of the row before, as in a stencil
                    */
    bool narrow;   /* 32-bit indices */
};

/* It waits. */
csl_status csl_profile_rows(csl_context *context, const csl_spmat_fields *fields,
                            struct csl_profile *profile);

/* Some kernels sort the rows by length, and have no place for one that repeated entries make longer
 * than cols. Gives the cols that they need for this CSR form of A. It may wait. */
csl_status csl_cols_to_sort_rows(csl_context *context, const csl_spmat *A,
                                 const csl_spmat_fields *fields, int64_t *cols);

#endif
