#include "loader/search.h"
#include "base/text.h"
#include "loader/defaults.h"
#include "loader/load_guard.h"
#include "loader/modules.h"
#include "loader/opened.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void trace(const struct csl_candidate *candidate, const char *verdict) {
    const char *debug = secure_getenv("CSL_DEBUG");
    char line[CSL_MESSAGE_SIZE];
    if (debug && *debug && strcmp(debug, "0") != 0)
        fprintf(stderr, "cusparse-loader: %s\n",
                csl_format_line(line, sizeof line, "%s (%s) %s", candidate->path,
                                csl_source_name(candidate->info.source), verdict));
}

/* The driver is opened only once there is a candidate to hold against it. */
static struct csl_machine machine_of(struct csl_search *search) {
    if (!search->driver_known && search->component != csl_driver()) {
        search->driver_known = true;
        const csl_open_options any = {0};
        csl_library *driver = csl_default_find(csl_driver(), &any);
        if (!driver) {
            struct csl_search inner = {.component = csl_driver(), .options = &any};
            csl_search_run(&inner);
            csl_walk_short(&search->walk, inner.walk.shortage);
            driver = inner.library ? csl_default_publish(inner.library, &any) : NULL;
            csl_search_free(&inner);
        }
        search->driver_version = csl_library_version(driver);
        csl_library_release(driver);
    }
    return (struct csl_machine){search->driver_version, search->capability};
}

/* NULL if the search has seen this real path already, or has run out of memory. */
static struct csl_candidate *add(struct csl_search *search, const char *found_as) {
    char real[PATH_MAX];
    const char *path = realpath(found_as, real) ? real : found_as;
    if (path != real && csl_walk_short(&search->walk, errno))
        return NULL;
    struct csl_candidate **link = &search->candidates;
    for (; *link; link = &(*link)->next)
        if (strcmp((*link)->path, path) == 0)
            return NULL;
    *link = csl_candidate_new(search->component, path, found_as, search->walk.source);
    if (!*link)
        csl_walk_short(&search->walk, ENOMEM);
    return *link;
}

static void judge(struct csl_search *search, struct csl_candidate *candidate) {
    bool good = csl_candidate_identify(candidate) && csl_candidate_find_dependency(candidate) &&
                csl_candidate_meets(candidate, search->options) &&
                csl_candidate_runs_on(candidate, machine_of(search));
    if (good && !search->list_only && !search->walk.done)
        search->library = csl_candidate_open(candidate, search->options);
    search->walk.done |= search->library != NULL;
    if (!csl_walk_short(&search->walk, candidate->shortage))
        trace(candidate, candidate->info.problem ? candidate->reason
                         : search->library       ? "is chosen"
                                                 : "is usable");
}

static void visit_file(struct csl_walk *walk, const char *path) {
    struct csl_search *search = (struct csl_search *)walk;
    struct csl_candidate *candidate = add(search, path);
    if (!candidate)
        return;
    csl_elf_read_file(&candidate->elf, candidate->path);
    if (candidate->elf.error == ENOENT || candidate->elf.error == ELOOP) {
        csl_candidate_reject(candidate, CSL_PROBLEM_DANGLING_LINK, "is a link that leads nowhere");
        trace(candidate, candidate->reason);
        return;
    }
    judge(search, candidate);
}

static bool visit_loaded(struct csl_search *search, struct csl_module_query query) {
    struct csl_module module;
    struct csl_elf elf;
    if (search->walk.done || !csl_module_find(query, &module, &elf))
        return false;
    struct csl_candidate *candidate = add(search, module.name);
    if (candidate) {
        candidate->elf = elf;
        candidate->loaded = true;
        judge(search, candidate);
    } else {
        csl_elf_free(&elf);
    }
    return true;
}

/* A path that the user named. There is no fallback, so finding nothing is itself a finding. */
static void walk_named(struct csl_search *search, const char *path, csl_source source) {
    struct csl_walk *walk = &search->walk;
    struct stat info;
    walk->source = source;
    int error = stat(path, &info) == 0 ? 0 : errno;
    bool folder = !error && S_ISDIR(info.st_mode);
    if (folder)
        csl_walk_prefix(walk, path);
    else
        csl_walk_file(walk, path);
    struct csl_candidate *nothing = walk->visited || walk->done ? NULL : add(search, path);
    if (!nothing)
        return;
    if (folder)
        csl_candidate_reject(nothing, CSL_PROBLEM_NOT_FOUND, "holds no %s", walk->stem);
    else if (error == EACCES)
        csl_candidate_reject(nothing, CSL_PROBLEM_UNREADABLE, "is in a folder that cannot be read");
    else
        csl_candidate_reject(nothing, CSL_PROBLEM_NOT_FOUND, "does not exist");
    trace(nothing, nothing->reason);
}

static void walk_in_order(struct csl_search *search) {
    const csl_component *component = search->component;
    const char *override = secure_getenv(component->variable);
    struct link_map *map = NULL;
    if (search->adopted) {
        if (dlinfo(search->adopted, RTLD_DI_LINKMAP, (void *)&map) == 0)
            visit_loaded(search, (struct csl_module_query){.address = map->l_ld});
    } else if (search->options->path) {
        walk_named(search, search->options->path, CSL_SOURCE_EXPLICIT);
    } else if (override && *override) {
        search->override = override;
        if (strcmp(override, "none") != 0)
            walk_named(search, override, CSL_SOURCE_OVERRIDE);
    } else {
        struct csl_module_query query = {.soname = component->stem};
        search->walk.source = CSL_SOURCE_LOADED;
        while (visit_loaded(search, query))
            query.skip++;
        if (!search->walk.done)
            csl_walk_places(&search->walk, component, search->options);
    }
}

void csl_search_run(struct csl_search *search) {
    const csl_component *component = search->component;
    search->walk = (struct csl_walk){.stem = component->stem,
                                     .suffixes = component->suffixes,
                                     .wheel = component->wheel,
                                     .visit = visit_file};
    search->forked = !csl_load_begin();
    if (search->forked)
        return;
    walk_in_order(search);
    csl_load_end();
}

void csl_search_free(struct csl_search *search) {
    while (search->candidates) {
        struct csl_candidate *first = search->candidates;
        search->candidates = first->next;
        csl_candidate_free(first);
    }
}
