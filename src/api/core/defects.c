#include "api/core/defects.h"
#include "base/version.h"
#include "host/host.h"

static const struct {
    int first, fixed;
} defects[] = {
#define CSL_DEFECT(name, first, fixed) {first, fixed},
#include "api/core/defects.def"
};

bool csl_release_has(int version, enum csl_defect defect) {
    return version >= defects[defect].first &&
           version < (defects[defect].fixed ? defects[defect].fixed : CSL_HOST_VERSION);
}

csl_status csl_refuse_defect(const csl_context *context, enum csl_defect defect, const char *what) {
    if (!csl_has_defect(context, defect))
        return CSL_OK;
    return CSL_FAIL(CSL_ERR_UNSUPPORTED,
                    "cuSPARSE " CSL_VERSION_FORMAT
                    " cannot be trusted with %s; that is fixed in " CSL_VERSION_FORMAT,
                    CSL_VERSION_PARTS(context->version), what,
                    CSL_VERSION_PARTS(defects[defect].fixed));
}
