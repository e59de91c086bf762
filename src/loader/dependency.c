/* The nvJitLink or cublasLt that a candidate would get, and whether that copy will do. */
#include "base/text.h"
#include "loader/candidate.h"
#include "loader/modules.h"
#include "loader/walk.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct lookup {
    struct csl_walk walk;
    char *path;
};

static void take_first(struct csl_walk *walk, const char *path) {
    struct lookup *lookup = (struct lookup *)walk;
    lookup->path = strdup(path);
    walk->done = true;
    if (!lookup->path)
        csl_walk_short(walk, ENOMEM);
}

/* The candidate's own installation; failing that, where the user has pointed the linker. */
static char *find_file(struct csl_candidate *candidate, const char *soname) {
    static const char *const exact[] = {"", NULL};
    struct lookup lookup = {.walk = {.stem = soname,
                                     .suffixes = exact,
                                     .wheel = candidate->component->dependency->wheel,
                                     .visit = take_first}};
    csl_walk_beside(&lookup.walk, candidate->path);
    csl_walk_beside(&lookup.walk, candidate->found_as);
    csl_walk_list(&lookup.walk, candidate->elf.run_path, candidate->path, csl_walk_folder);
    csl_walk_list(&lookup.walk, secure_getenv("LD_LIBRARY_PATH"), NULL, csl_walk_folder);
    candidate->shortage = lookup.walk.shortage;
    return lookup.path;
}

static bool check_provider(struct csl_candidate *candidate, const char *soname,
                           const struct csl_elf *provider, const char *path) {
    if (csl_is_shortage(provider->error))
        candidate->shortage = provider->error;
    if (provider->problem)
        return csl_candidate_reject(candidate, CSL_PROBLEM_BAD_DEPENDENCY, "needs %s, which %s",
                                    path, csl_elf_problem_text(provider));
    /* Under another soname it would not satisfy the linker, which would then search for itself. */
    if (strcmp(provider->soname, soname) != 0)
        return csl_candidate_reject(candidate, CSL_PROBLEM_BAD_DEPENDENCY,
                                    "needs %s, but %s is another library", soname, path);

    const char *prefix = candidate->component->dependency->import_prefix;
    const char *unmet = prefix ? csl_elf_unmet_import(&candidate->elf, prefix, provider) : NULL;
    if (!unmet)
        return true;
    candidate->info.limitation = csl_format_line(
        candidate->limitation, CSL_REASON_SIZE, "%s%s is too old: it lacks %s; %s", path,
        candidate->dependency ? "" : ", already in the process,", unmet,
        candidate->dependency ? "upgrade it" : "upgrade it, or load this one first");
    const char *bind_now = getenv("LD_BIND_NOW");
    if (!candidate->loaded && (candidate->elf.binds_now || (bind_now && *bind_now)))
        return csl_candidate_reject(candidate, CSL_PROBLEM_BAD_DEPENDENCY,
                                    "cannot be bound at once (LD_BIND_NOW): %s",
                                    candidate->limitation);
    return true;
}

bool csl_candidate_find_dependency(struct csl_candidate *candidate) {
    const struct csl_dependency *dependency = candidate->component->dependency;
    const char *soname = dependency ? csl_elf_needs(&candidate->elf, dependency->stem) : NULL;
    if (!soname)
        return true;
    struct csl_module module;
    struct csl_elf provider;
    const char *path = module.name;
    if (!csl_module_find((struct csl_module_query){.soname = soname}, &module, &provider)) {
        path = candidate->dependency = find_file(candidate, soname);
        if (!path)
            return csl_candidate_reject(candidate, CSL_PROBLEM_MISSING_DEPENDENCY,
                                        "needs %s, which is not in its installation; install it "
                                        "there",
                                        soname);
        csl_elf_read_file(&provider, path);
    }
    bool usable = check_provider(candidate, soname, &provider, path);
    csl_elf_free(&provider);
    return usable;
}
