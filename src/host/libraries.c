#include "base/error.h"
#include "host/functions.h"
#include "host/host.h"

csl_status csl_host_library(const csl_component *component, int version, csl_library **library) {
    static const struct csl_provided *const driver[] = {csl_host_driver, csl_host_kernels, NULL};
    static const struct csl_provided *const sparse[] = {CSL_HOST_CUSPARSE_LISTS, NULL};
    static const struct csl_provided *const blas[] = {csl_host_blas, NULL};
    *library = csl_library_provide(component, "the host device", version,
                                   component == csl_driver()     ? driver
                                   : component == csl_cusparse() ? sparse
                                                                 : blas);
    return *library ? CSL_OK : CSL_FAIL_NO_MEMORY();
}
