#define SYMBOL_LIST "abi/nvrtc.def"
#define SYMBOL_IDS CSL_IDS_NVRTC
#include "loader/define_symbols.h"

#include "base/version.h"

static int ask_version(csl_function function, int *version) {
    int major = 0;
    int minor = 0;
    int code = ((nv_nvrtcVersion)function)(&major, &minor);
    *version = csl_version_of(major, minor, 0);
    return code;
}

const csl_component *csl_nvrtc(void) {
    static const csl_component component = {
        .title = "NVRTC",
        .prefix = "nvrtc",
        .variable = "CSL_NVRTC",
        .stem = "libnvrtc.so",
        .suffixes = {".13", ".12", ""},
        .wheel = "cuda_nvrtc",
        .companion = "libcusparse.so",
        .advice = "install the CUDA Toolkit or the nvidia-cuda-nvrtc-cu12 wheel",
        .oldest = CSL_VERSION(12, 0, 0),
        .newest_major = 13,
        .version_function = "nvrtcVersion",
        .ask_version = ask_version,
        .symbols = &symbols,
    };
    return &component;
}
