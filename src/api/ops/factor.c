/* IC(0) and ILU(0). */
#include "api/prepare/diagonal.h"
#include "api/prepare/sparse.h"

#include <csl/solve.h>

#define IDS(name)                                                                                  \
    { CSL_ID_##name##_bufferSize, CSL_ID_##name##_analysis, CSL_ID_##name }

static const struct method {
    const char *name, *bad_pivot;
    bool lower_only;
    unsigned create, destroy, zero_pivot;
    struct steps {
        unsigned measure, analyse, factor;
    } by_type[4];
} ic0 = {"IC(0)",
         "zero, absent or not positive",
         true,
         CSL_ID_cusparseCreateCsric02Info,
         CSL_ID_cusparseDestroyCsric02Info,
         CSL_ID_cusparseXcsric02_zeroPivot,
         {IDS(cusparseScsric02), IDS(cusparseDcsric02), IDS(cusparseCcsric02),
          IDS(cusparseZcsric02)}},
  ilu0 = {"ILU(0)",
          "zero, absent or not finite",
          false,
          CSL_ID_cusparseCreateCsrilu02Info,
          CSL_ID_cusparseDestroyCsrilu02Info,
          CSL_ID_cusparseXcsrilu02_zeroPivot,
          {IDS(cusparseScsrilu02), IDS(cusparseDcsrilu02), IDS(cusparseCcsrilu02),
           IDS(cusparseZcsrilu02)}};

/* Factors narrow CSR in place. *pivot is the first row that cuSPARSE objects to, or -1. */
static csl_status factor_in_place(csl_context *context, const struct method *method,
                                  const csl_spmat_fields *f, int *pivot) {
    csl_library *library = context->library;
    const struct steps *steps = &method->by_type[f->values->type - CSL_F32];
    CSL_AUTO_DESCRIPTOR general = {0};
    CSL_AUTO_DESCRIPTOR info = {0};
    CSL_AUTO csl_buffer *workspace = NULL;
    int bytes = 0;
    CSL_TRY(CSL_CALL(library, cusparseCreateMatDescr,
                     CSL_INTO(&general, library, cusparseDestroyMatDescr)));
    CSL_TRY(CSL_CALL_LIKE(library, cusparseCreateCsric02Info, method->create,
                          csl_descriptor_reset(&info, library, method->destroy)));
#define ARGUMENTS                                                                                  \
    context->handle, (int)f->rows, (int)f->nnz, general.raw, csl_pointer(f->values),               \
        csl_pointer(f->offsets), csl_pointer(f->indices), info.raw
    CSL_TRY(CSL_CALL_LIKE(library, cusparseDcsric02_bufferSize, steps->measure, ARGUMENTS, &bytes));
    CSL_TRY(csl_temporary(context, CSL_I8, bytes, &workspace));
    CSL_TRY(CSL_CALL_LIKE(library, cusparseDcsric02_analysis, steps->analyse, ARGUMENTS,
                          NV_CUSPARSE_SOLVE_POLICY_USE_LEVEL, csl_pointer(workspace)));
    CSL_TRY(CSL_CALL_LIKE(library, cusparseDcsric02, steps->factor, ARGUMENTS,
                          NV_CUSPARSE_SOLVE_POLICY_USE_LEVEL, csl_pointer(workspace)));
#undef ARGUMENTS
    csl_status status = CSL_CALL_LIKE(library, cusparseXcsric02_zeroPivot, method->zero_pivot,
                                      context->handle, info.raw, pivot);
    bool found = status && csl_last_nvidia_code() == NV_CUSPARSE_STATUS_ZERO_PIVOT;
    return found ? CSL_OK : status;
}

/* *row is the first bad pivot, or -1. */
static csl_status factor_checked(csl_context *context, const struct method *method,
                                 const csl_spmat_fields *f, int64_t *row) {
    CSL_AUTO csl_buffer *diagonal = NULL;
    int pivot = -1;
    CSL_TRY(csl_find_diagonal(context, csl_temporary, f, &diagonal));
    if (f->nnz)
        CSL_TRY(factor_in_place(context, method, f, &pivot));
    /* cuSPARSE does not report a pivot that is NaN or has overflowed. */
    CSL_TRY(csl_find_singular_row(context, diagonal, f->values, true, row));
    if (pivot >= 0 && (*row < 0 || pivot < *row))
        *row = pivot;
    return CSL_OK;
}

static csl_status factor(csl_context *context, const struct method *method, csl_spmat *A,
                         csl_spmat **result) {
    CSL_CLEAR_OUTPUT(result);
    CSL_ENTER(context, CSL_WAITS);
    CSL_TRY(csl_check_spmat(context, A, "A"));
    CSL_TRY(csl_check_solvable(A));
    CSL_AUTO_SPARSE rows = {0};
    CSL_TRY(csl_sparse_summed(context, A, CSL_OP_NONE,
                              method->lower_only ? CSL_NEEDS_NARROW : CSL_NEEDS_COPY, &rows));
    if (method->lower_only)
        CSL_TRY(csl_sparse_keep_lower(context, &rows));
    int64_t row;
    CSL_TRY(factor_checked(context, method, &rows.fields, &row));
    if (row >= 0)
        return CSL_FAIL(CSL_ERR_SINGULAR, "%s of A breaks down: the pivot in row %" PRId64 " is %s",
                        method->name, row, method->bad_pivot);
    return csl_sparse_publish(context, &rows, CSL_CSR, &A->fields, result);
}

csl_status csl_ic0(csl_context *context, csl_spmat *A, csl_spmat **L) {
    return factor(context, &ic0, A, L);
}

csl_status csl_ilu0(csl_context *context, csl_spmat *A, csl_spmat **LU) {
    return factor(context, &ilu0, A, LU);
}
