/* The order of search. docs/search.md describes it. */
#include "base/text.h"
#include "loader/file.h"
#include "loader/linker_cache.h"
#include "loader/modules.h"
#include "loader/system.h"
#include "loader/walk.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

static const char inside_this_module = 0;

/* Writes a loaded module's absolute path. False in a set-user-ID program, whose caller can choose
 * where it seems to lie. */
static bool locate(struct csl_walk *walk, const struct csl_module *module, char path[PATH_MAX]) {
    if (getauxval(AT_SECURE))
        return false;
    if (module->name[0] == '/' && !strstr(module->name, "/..")) {
        memcpy(path, module->name, PATH_MAX);
        return true;
    }
    if (realpath(module->name[0] ? module->name : "/proc/self/exe", path))
        return true;
    csl_walk_short(walk, errno);
    return false;
}

static void walk_companion(struct csl_walk *walk, const csl_component *component,
                           const csl_library *beside) {
    struct csl_module module;
    char path[PATH_MAX];
    walk->source = CSL_SOURCE_BESIDE;
    if (beside)
        csl_walk_beside(walk, csl_library_path(beside));
    else if (component->companion &&
             csl_module_find((struct csl_module_query){.soname = component->companion}, &module,
                             NULL) &&
             realpath(module.name, path))
        csl_walk_beside(walk, path);
}

static void walk_wheels(struct csl_walk *walk) {
    struct csl_module self;
    char path[PATH_MAX];
    walk->source = CSL_SOURCE_WHEEL;
    if (walk->done || getauxval(AT_SECURE))
        return;
    if (csl_module_find((struct csl_module_query){.address = &inside_this_module}, &self, NULL) &&
        locate(walk, &self, path))
        csl_walk_wheels_above(walk, path);
    csl_walk_python(walk);
}

/* The run path of the module that embeds us, then the program's. */
static void walk_run_paths(struct csl_walk *walk) {
    struct csl_module module;
    char path[PATH_MAX];
    const struct csl_module_query owners[] = {{.address = &inside_this_module}, {0}};
    walk->source = CSL_SOURCE_RUN_PATH;
    for (size_t i = 0; i < CSL_COUNT(owners) && !walk->done; i++) {
        if (!csl_module_find(owners[i], &module, NULL))
            continue;
        if (module.run_path[0])
            csl_walk_list(walk, module.run_path, locate(walk, &module, path) ? path : NULL,
                          csl_walk_folder);
        if (!module.name[0])
            return;
    }
}

static void walk_environments(struct csl_walk *walk) {
    static const char variables[][13] = {"VIRTUAL_ENV", "CONDA_PREFIX", "CUDA_HOME", "CUDA_PATH"};
    for (size_t i = 0; i < CSL_COUNT(variables); i++) {
        const char *prefix = secure_getenv(variables[i]);
        walk->source = (csl_source)(CSL_SOURCE_VIRTUAL_ENV + i);
        if (prefix && *prefix == '/')
            csl_walk_prefix(walk, prefix);
    }
}

static void walk_linker_cache(struct csl_walk *walk) {
    char path[PATH_MAX];
    size_t size = 0;
    if (walk->done || !csl_join(path, csl_system_root(), "etc/ld.so.cache"))
        return;
    char *cache = csl_read_start(path, CSL_LINKER_CACHE_LIMIT, &size);
    if (!cache) {
        csl_walk_short(walk, errno);
        return;
    }
    size_t position = 0;
    const char *entry;
    while (!walk->done && (entry = csl_linker_cache_next(cache, size, walk->stem, &position)))
        csl_walk_file(walk, entry);
    free(cache);
}

static void walk_system(struct csl_walk *walk) {
    /* The last two hold the driver under WSL and in some containers. */
    static const char *const folders[] = {
        ("usr/lib/" CSL_MULTIARCH), "usr/lib64", "usr/lib", "usr/lib/wsl/lib",
        "usr/local/nvidia/lib64",
    };
    char path[PATH_MAX];
    walk->source = CSL_SOURCE_SYSTEM;
    walk_linker_cache(walk);
    for (size_t i = 0; i < CSL_COUNT(folders); i++)
        if (csl_join(path, csl_system_root(), folders[i]))
            csl_walk_folder(walk, path);
}

void csl_walk_places(struct csl_walk *walk, const csl_component *component,
                     const csl_open_options *options) {
    walk_companion(walk, component, options->beside);
    walk->source = CSL_SOURCE_FOLDERS;
    for (const char *const *folder = options->folders; folder && *folder; folder++)
        if (**folder)
            csl_walk_prefix(walk, *folder);
    if (component->wheel)
        walk_wheels(walk);
    walk->source = CSL_SOURCE_LD_LIBRARY_PATH;
    csl_walk_list(walk, secure_getenv("LD_LIBRARY_PATH"), NULL, csl_walk_folder);
    walk_run_paths(walk);
    if (component->wheel)
        walk_environments(walk);
    walk_system(walk);
    if (!component->wheel)
        return;
    walk->source = CSL_SOURCE_TOOLKIT;
    csl_walk_matches(walk, csl_system_root(), "usr/local/cuda*", csl_walk_prefix);
    csl_walk_matches(walk, csl_system_root(), "opt/cuda", csl_walk_prefix);
}
