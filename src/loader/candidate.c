/* A candidate's life, and whether it suits the caller and the machine. */
#include "loader/candidate.h"
#include "base/text.h"
#include "base/version.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct csl_candidate *csl_candidate_new(const csl_component *component, const char *path,
                                        const char *found_as, csl_source source) {
    size_t path_size = strlen(path) + 1;
    size_t name_size = strlen(found_as) + 1;
    struct csl_candidate *candidate = calloc(1, sizeof *candidate + path_size + name_size);
    if (!candidate)
        return NULL;
    candidate->component = component;
    candidate->info.source = source;
    candidate->info.path = memcpy(candidate->path, path, path_size);
    candidate->found_as = memcpy(candidate->path + path_size, found_as, name_size);
    return candidate;
}

void csl_candidate_free(struct csl_candidate *candidate) {
    csl_elf_free(&candidate->elf);
    free(candidate->dependency);
    free(candidate);
}

bool csl_candidate_reject(struct csl_candidate *candidate, csl_problem problem, const char *format,
                          ...) {
    char raw[CSL_REASON_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    candidate->info.problem = problem;
    candidate->info.problem_text = csl_printable(candidate->reason, CSL_REASON_SIZE, raw);
    return false;
}

/* With only the soname to go by, the version is somewhere in that major. */
static bool may_be_in_range(const struct csl_candidate *candidate, int min, int below) {
    int version = candidate->info.version;
    int major = candidate->soname_major;
    if (!version && !major)
        return true;
    int lowest = version ? version : CSL_VERSION(major, 0, 0);
    int highest = version ? version : CSL_VERSION(major, 999, 999);
    return highest >= min && (!below || lowest < below);
}

static bool reject_version(struct csl_candidate *candidate, csl_problem problem, int min,
                           int below) {
    char text[160] = "";
    if (candidate->info.version)
        csl_append(text, sizeof text, CSL_VERSION_FORMAT,
                   CSL_VERSION_PARTS(candidate->info.version));
    else
        csl_append(text, sizeof text, "%d.x", candidate->soname_major);
    csl_append(text, sizeof text, ", but %s needs",
               problem == CSL_PROBLEM_VERSION_UNMET ? "the program" : "this loader");
    if (min)
        csl_append(text, sizeof text, " " CSL_VERSION_FORMAT " or newer%s", CSL_VERSION_PARTS(min),
                   below ? " and" : "");
    if (below)
        csl_append(text, sizeof text, " one older than " CSL_VERSION_FORMAT,
                   CSL_VERSION_PARTS(below));
    return csl_candidate_reject(candidate, problem, "is %s %s", candidate->component->title, text);
}

bool csl_candidate_meets(struct csl_candidate *candidate, const csl_open_options *options) {
    const csl_component *component = candidate->component;
    int too_new = component->newest_major ? CSL_VERSION(component->newest_major + 1, 0, 0) : 0;
    if (!may_be_in_range(candidate, component->oldest, too_new))
        return reject_version(candidate, CSL_PROBLEM_UNSUPPORTED_RELEASE, component->oldest,
                              too_new);
    if (!may_be_in_range(candidate, options->min_version, options->below_version))
        return reject_version(candidate, CSL_PROBLEM_VERSION_UNMET, options->min_version,
                              options->below_version);

    for (const char *const *name = options->functions; name && *name; name++) {
        if (!csl_elf_exports(&candidate->elf, *name)) {
            char history[128] = "";
            csl_append_history(history, sizeof history, component, *name, candidate->info.version);
            return csl_candidate_reject(candidate, CSL_PROBLEM_FUNCTION_UNMET, "lacks %s%s", *name,
                                        history);
        }
        if (candidate->info.limitation && csl_needs_dependency(component, *name))
            return csl_candidate_reject(candidate, CSL_PROBLEM_FUNCTION_UNMET, "cannot run %s: %s",
                                        *name, candidate->limitation);
    }
    return true;
}

int csl_least_capability(int cuda_major) {
    if (cuda_major >= 13)
        return 75;
    return cuda_major == 12 ? 50 : 35;
}

/* Within one CUDA major, an older driver runs a newer library. */
bool csl_candidate_runs_on(struct csl_candidate *candidate, struct csl_machine machine) {
    int cuda = candidate->info.cuda_major;
    int driver = CSL_VERSION_MAJOR(machine.driver_version);
    if (driver && cuda > driver)
        return csl_candidate_reject(candidate, CSL_PROBLEM_DRIVER_TOO_OLD,
                                    "is for CUDA %d, but the driver supports CUDA %d.%d; update "
                                    "the driver, or install %s for CUDA %d",
                                    cuda, driver, CSL_VERSION_MINOR(machine.driver_version),
                                    candidate->component->title, driver);
    int least = csl_least_capability(cuda);
    if (machine.capability && machine.capability < least)
        return csl_candidate_reject(candidate, CSL_PROBLEM_GPU_TOO_OLD,
                                    "is for CUDA %d, which needs compute capability %d.%d, but the "
                                    "GPU has %d.%d; install %s for an older CUDA",
                                    cuda, least / 10, least % 10, machine.capability / 10,
                                    machine.capability % 10, candidate->component->title);
    return true;
}

csl_status csl_problem_status(csl_problem problem) {
    switch (problem) {
    case CSL_PROBLEM_NONE: return CSL_OK;
    case CSL_PROBLEM_NOT_FOUND: return CSL_ERR_NOT_FOUND;
    case CSL_PROBLEM_UNSUPPORTED_RELEASE:
    case CSL_PROBLEM_VERSION_UNMET: return CSL_ERR_VERSION;
    case CSL_PROBLEM_FUNCTION_UNMET: return CSL_ERR_NO_FUNCTION;
    case CSL_PROBLEM_GPU_TOO_OLD: return CSL_ERR_NO_DEVICE;
    case CSL_PROBLEM_DRIVER_TOO_OLD: return CSL_ERR_DRIVER_TOO_OLD;
    default: return CSL_ERR_UNLOADABLE;
    }
}
