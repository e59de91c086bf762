/* The public ways to open a library, and the message when a search chooses none. */
#include "base/text.h"
#include "loader/load_guard.h"
#include "loader/search.h"

#include <dlfcn.h>
#include <errno.h>

csl_status csl_search_interruption(const struct csl_search *search) {
    if (search->forked)
        return CSL_FAIL(CSL_ERR_FORKED, CSL_FORKED_MESSAGE);
    if (search->walk.shortage)
        return CSL_FAIL(CSL_ERR_NO_MEMORY, "out of %s while looking for %s",
                        search->walk.shortage == ENOMEM ? "host memory" : "file descriptors",
                        search->component->title);
    return CSL_OK;
}

/* The candidate that came closest decides the status and is named first. */
static csl_status explain(const struct csl_search *search) {
    const csl_component *component = search->component;
    const struct csl_candidate *closest = search->candidates;
    for (const struct csl_candidate *c = closest; c; c = c->next)
        closest = c->info.problem > closest->info.problem ? c : closest;

    char text[CSL_MESSAGE_SIZE] = "";
    csl_append(text, sizeof text, "no %s%s was found", closest ? "usable " : "", component->title);
    if (search->override)
        csl_append(text, sizeof text, " with %s=%s", component->variable, search->override);
    if (closest)
        csl_append(text, sizeof text, ": %s %s", closest->path, closest->reason);
    else if (search->override)
        csl_append(text, sizeof text, "; unset it to search");
    else
        csl_append(text, sizeof text, "; %s, or set %s to its file or folder", component->advice,
                   component->variable);
    for (const struct csl_candidate *c = search->candidates; c; c = c->next)
        if (c != closest)
            csl_append(text, sizeof text, ". Also, %s %s", c->path, c->reason);
    csl_status status = closest ? csl_problem_status(closest->info.problem) : CSL_ERR_NOT_FOUND;
    return CSL_FAIL(status, "%s", text);
}

csl_status csl_search_open(struct csl_search *search, csl_library **library) {
    csl_search_run(search);
    *library = search->library;
    csl_status status = *library ? CSL_OK : csl_search_interruption(search);
    if (!*library && status == CSL_OK)
        status = explain(search);
    csl_search_free(search);
    return status;
}

csl_status csl_check_request(const csl_component *component, const csl_open_options **options) {
    static const csl_open_options defaults;
    CSL_NOT_NULL(component);
    if (!*options)
        *options = &defaults;
    const csl_open_options *o = *options;
    CSL_REQUIRE(!o->path || *o->path, "options->path is empty");
    int least = CSL_VERSION(1, 0, 0);
    CSL_REQUIRE((!o->min_version || o->min_version >= least) &&
                    (!o->below_version || o->below_version >= least),
                "options->min_version and below_version must be made with CSL_VERSION()");
    CSL_REQUIRE(!o->below_version || o->min_version < o->below_version,
                "options->below_version must be above min_version");
    return CSL_CHECK_RESERVED(o);
}

csl_status csl_library_open(const csl_component *component, const csl_open_options *options,
                            csl_library **library) {
    CSL_CLEAR_OUTPUT(library);
    CSL_TRY(csl_check_request(component, &options));
    struct csl_search search = {.component = component, .options = options};
    return csl_search_open(&search, library);
}

csl_status csl_library_adopt(const csl_component *component, void *dlopen_handle,
                             const csl_open_options *options, csl_library **library) {
    CSL_CLEAR_OUTPUT(library);
    CSL_REQUIRE(dlopen_handle && dlopen_handle != RTLD_NEXT, "dlopen_handle is not from dlopen");
    CSL_TRY(csl_check_request(component, &options));
    struct csl_search search = {
        .component = component, .options = options, .adopted = dlopen_handle};
    return csl_search_open(&search, library);
}
