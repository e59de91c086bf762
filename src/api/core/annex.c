#include "api/core/annex.h"

csl_status csl_annex_open(struct csl_annex *annex, csl_library *cusparse,
                          const struct csl_home *home) {
    if (annex->handle)
        return CSL_OK;
    CSL_VISIT(home);
    void *handle = NULL;
    if (!annex->stream)
        CSL_TRY(CSL_CALL(home->driver, cuStreamCreate, &annex->stream, NV_CU_STREAM_NON_BLOCKING));
    CSL_TRY(csl_table_get(cusparse, CSL_ID_cusparseDestroy, 0, (void *)&annex->destroy));
    CSL_TRY(CSL_CALL(cusparse, cusparseCreate, &handle));
    csl_status status = CSL_CALL(cusparse, cusparseSetStream, handle, annex->stream);
    if (status)
        annex->destroy(handle);
    else
        annex->handle = handle;
    return status;
}

void csl_annex_close(const struct csl_annex *annex, csl_library *driver) {
    if (annex->handle)
        annex->destroy(annex->handle);
    if (annex->stream)
        CSL_CALL_QUIETLY(driver, cuStreamDestroy_v2, annex->stream);
}
