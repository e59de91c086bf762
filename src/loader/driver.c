#define SYMBOL_LIST "abi/driver.def"
#define SYMBOL_IDS CSL_IDS_DRIVER
#include "loader/define_symbols.h"

#include "base/version.h"

/* This works before cuInit, so the caller may still fork. */
static int ask_version(csl_function function, int *version) {
    int cuda = 0;
    int code = ((nv_cuDriverGetVersion)function)(&cuda);
    *version = csl_version_of(cuda / 1000, cuda % 1000 / 10, 0);
    return code;
}

const csl_component *csl_driver(void) {
    static const csl_component component = {
        .title = "NVIDIA driver",
        .prefix = "cu",
        .variable = "CSL_DRIVER",
        .stem = "libcuda.so",
        .suffixes = {".1"},
        .advice = "install it, or start the container with access to the GPU",
        .version_function = "cuDriverGetVersion",
        .ask_version = ask_version,
        .symbols = &symbols,
    };
    return &component;
}
