/* The names of the public enumerators. */
#include "base/error.h"

#include <csl/probe.h>

#define NAME_OF(names, value) ((size_t)(value) < CSL_COUNT(names) ? (names)[value] : "unknown")
#define STATUS(name) [name] = #name

const char *csl_status_name(csl_status status) {
    static const char *const names[] = {
        STATUS(CSL_OK),
        STATUS(CSL_ERR_NOT_FOUND),
        STATUS(CSL_ERR_UNLOADABLE),
        STATUS(CSL_ERR_VERSION),
        STATUS(CSL_ERR_NO_FUNCTION),
        STATUS(CSL_ERR_SIGNATURE),
        STATUS(CSL_ERR_NO_DRIVER),
        STATUS(CSL_ERR_NO_DEVICE),
        STATUS(CSL_ERR_DRIVER_TOO_OLD),
        STATUS(CSL_ERR_NO_MEMORY),
        STATUS(CSL_ERR_NO_DEVICE_MEMORY),
        STATUS(CSL_ERR_FORKED),
        STATUS(CSL_ERR_ARGUMENT),
        STATUS(CSL_ERR_STRUCTURE),
        STATUS(CSL_ERR_SINGULAR),
        STATUS(CSL_ERR_STALE),
        STATUS(CSL_ERR_BUSY),
        STATUS(CSL_ERR_UNSUPPORTED),
        STATUS(CSL_ERR_COMPILE),
        STATUS(CSL_ERR_NVIDIA),
    };
    return NAME_OF(names, status);
}

const char *csl_source_name(csl_source source) {
    static const char *const names[] = {
        [CSL_SOURCE_EXPLICIT] = "explicit",
        [CSL_SOURCE_OVERRIDE] = "override",
        [CSL_SOURCE_LOADED] = "loaded",
        [CSL_SOURCE_BESIDE] = "beside",
        [CSL_SOURCE_FOLDERS] = "folders",
        [CSL_SOURCE_WHEEL] = "wheel",
        [CSL_SOURCE_LD_LIBRARY_PATH] = "LD_LIBRARY_PATH",
        [CSL_SOURCE_RUN_PATH] = "run_path",
        [CSL_SOURCE_VIRTUAL_ENV] = "VIRTUAL_ENV",
        [CSL_SOURCE_CONDA_PREFIX] = "CONDA_PREFIX",
        [CSL_SOURCE_CUDA_HOME] = "CUDA_HOME",
        [CSL_SOURCE_CUDA_PATH] = "CUDA_PATH",
        [CSL_SOURCE_SYSTEM] = "system",
        [CSL_SOURCE_TOOLKIT] = "toolkit",
    };
    return NAME_OF(names, source);
}

const char *csl_evidence_name(csl_evidence evidence) {
    static const char *const names[] = {
        [CSL_EVIDENCE_NONE] = "none",           [CSL_EVIDENCE_BUILD_ID] = "build_id",
        [CSL_EVIDENCE_FILE_NAME] = "file_name", [CSL_EVIDENCE_HEADER] = "header",
        [CSL_EVIDENCE_LIBRARY] = "library",
    };
    return NAME_OF(names, evidence);
}

const char *csl_problem_name(csl_problem problem) {
    static const char *const names[] = {
        [CSL_PROBLEM_NONE] = "none",
        [CSL_PROBLEM_NOT_FOUND] = "not_found",
        [CSL_PROBLEM_DANGLING_LINK] = "dangling_link",
        [CSL_PROBLEM_NOT_A_FILE] = "not_a_file",
        [CSL_PROBLEM_UNREADABLE] = "unreadable",
        [CSL_PROBLEM_EMPTY] = "empty",
        [CSL_PROBLEM_NOT_ELF] = "not_elf",
        [CSL_PROBLEM_TRUNCATED] = "truncated",
        [CSL_PROBLEM_MALFORMED] = "malformed",
        [CSL_PROBLEM_OVER_LIMIT] = "over_limit",
        [CSL_PROBLEM_32_BIT] = "32_bit",
        [CSL_PROBLEM_FOREIGN_ARCHITECTURE] = "foreign_architecture",
        [CSL_PROBLEM_WRONG_LIBRARY] = "wrong_library",
        [CSL_PROBLEM_STUB] = "stub",
        [CSL_PROBLEM_MISSING_DEPENDENCY] = "missing_dependency",
        [CSL_PROBLEM_BAD_DEPENDENCY] = "bad_dependency",
        [CSL_PROBLEM_LOAD_FAILED] = "load_failed",
        [CSL_PROBLEM_CRASHED] = "crashed",
        [CSL_PROBLEM_HUNG] = "hung",
        [CSL_PROBLEM_UNSUPPORTED_RELEASE] = "unsupported_release",
        [CSL_PROBLEM_VERSION_UNMET] = "version_unmet",
        [CSL_PROBLEM_FUNCTION_UNMET] = "function_unmet",
        [CSL_PROBLEM_GPU_TOO_OLD] = "gpu_too_old",
        [CSL_PROBLEM_DRIVER_TOO_OLD] = "driver_too_old",
    };
    return NAME_OF(names, problem);
}
