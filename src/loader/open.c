/* Opening a candidate that has passed inspection. */
#include "abi/abi.h"
#include "base/text.h"
#include "loader/candidate.h"
#include "loader/opened.h"

#include <dlfcn.h>
#include <errno.h>

static void *open_file(struct csl_candidate *candidate, const char *path, int mode) {
    errno = 0;
    void *handle = dlopen(path, mode | RTLD_LOCAL);
    if (handle)
        return handle;
    if (csl_is_shortage(errno))
        candidate->shortage = errno;
    const char *why = dlerror();
    csl_candidate_reject(candidate, CSL_PROBLEM_LOAD_FAILED, "cannot be loaded: %s",
                         why ? why : "it has left the process");
    return NULL;
}

static void *open_with_dependency(struct csl_candidate *candidate) {
    if (candidate->loaded)
        return open_file(candidate, candidate->found_as, RTLD_LAZY | RTLD_NOLOAD);
    void *dependency = NULL;
    if (candidate->dependency) {
        dependency = open_file(candidate, candidate->dependency, RTLD_NOW);
        if (!dependency)
            return NULL;
    }
    /* Binding at once turns a missing import into an error here, not a fatal one in some call. */
    void *handle =
        open_file(candidate, candidate->path, candidate->info.limitation ? RTLD_LAZY : RTLD_NOW);
    /* The library holds it now. If the library failed, it should not pin the next one's choice. */
    if (dependency)
        dlclose(dependency);
    return handle;
}

static bool ask_version(struct csl_candidate *candidate, void *handle) {
    const csl_component *component = candidate->component;
    csl_function function = __extension__(csl_function) dlsym(handle, component->version_function);
    int version = 0;
    int code = function ? component->ask_version(function, &version) : -1;
    if (code == NV_CUDA_ERROR_STUB_LIBRARY)
        return csl_candidate_reject(candidate, CSL_PROBLEM_STUB,
                                    "is a stub, which is only for linking against");
    if (code || !version)
        return csl_candidate_reject(candidate, CSL_PROBLEM_LOAD_FAILED,
                                    "does not report its version: %s returned %d",
                                    component->version_function, code);
    csl_candidate_set_version(candidate, version, CSL_EVIDENCE_LIBRARY);
    return true;
}

csl_library *csl_candidate_open(struct csl_candidate *candidate, const csl_open_options *options) {
    void *handle = open_with_dependency(candidate);
    if (!handle)
        return NULL;
    /* A rejected file is closed again, since its soname would shadow the one that we do choose. */
    if (!ask_version(candidate, handle) || !csl_candidate_meets(candidate, options)) {
        dlclose(handle);
        return NULL;
    }
    csl_library *library =
        csl_library_new(candidate->component, handle, candidate->path, candidate->info.limitation);
    if (!library) {
        candidate->shortage = ENOMEM;
        return NULL;
    }
    library->version = candidate->info.version;
    library->cuda_major = candidate->info.cuda_major;
    return library;
}
