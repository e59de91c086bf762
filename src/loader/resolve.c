/* Filling the table, and saying why a function cannot be had. */
#include "base/text.h"
#include "base/version.h"
#include "loader/load_guard.h"
#include "loader/opened.h"

#include <dlfcn.h>

/* Its address marks a remembered miss. */
static void absent(void) {}

/* Sets *function to the export, or to NULL. False only in a forked child. id is 0 if unlisted. */
static bool find(csl_library *library, const char *name, unsigned id, csl_function *function) {
    _Atomic(csl_function) *answer = id ? &library->answers[id - library->table.first_id] : NULL;
    csl_function found = answer ? atomic_load(answer) : NULL;
    if (!found) {
        if (!csl_load_begin())
            return false;
        /* The prefix keeps out libc's functions, which dlsym would also find through the handle. */
        if (library->handle && csl_starts_with(name, library->component->prefix))
            found = __extension__(csl_function) dlsym(library->handle, name);
        if (!found) {
            dlerror();
            found = absent;
        }
        csl_load_end();
        if (answer)
            atomic_store(answer, found);
    }
    *function = found == absent ? NULL : found;
    return true;
}

/* Its call would reach an import that cannot be bound, which ends the process. */
static bool is_refused(const csl_library *library, const char *name) {
    return library->limitation && csl_needs_dependency(library->component, name);
}

static csl_status resolve(csl_library *library, const char *name, unsigned id, int header_version,
                          csl_function *function) {
    const csl_component *component = library->component;
    csl_function found = NULL;
    if (!find(library, name, id, &found))
        return CSL_FAIL(CSL_ERR_FORKED, CSL_FORKED_MESSAGE);
    if (!found) {
        char history[128] = "";
        csl_append_history(history, sizeof history, component, name, library->version);
        return CSL_FAIL(CSL_ERR_NO_FUNCTION, "%s is not in %s " CSL_VERSION_FORMAT " (%s)%s", name,
                        component->title, CSL_VERSION_PARTS(library->version), library->path,
                        history);
    }
    if (is_refused(library, name))
        return CSL_FAIL(CSL_ERR_NO_FUNCTION, "%s cannot run in %s " CSL_VERSION_FORMAT " (%s): %s",
                        name, component->title, CSL_VERSION_PARTS(library->version), library->path,
                        library->limitation);
    int changed = csl_signature_change(component, id, header_version, library->version);
    if (header_version && changed)
        return CSL_FAIL(CSL_ERR_SIGNATURE,
                        "%s changed its signature in %s " CSL_VERSION_FORMAT
                        ": the program was built for " CSL_VERSION_FORMAT
                        ", but " CSL_VERSION_FORMAT " is loaded (%s); rebuild it, or load a "
                        "matching release",
                        name, component->title, CSL_VERSION_PARTS(changed),
                        CSL_VERSION_PARTS(header_version), CSL_VERSION_PARTS(library->version),
                        library->path);
    /* Modules built with different headers may share this table, and the inline path trusts it. */
    if (id && !csl_signature_change(component, id, 0, INT_MAX))
        __atomic_store_n(&library->table.slots[id - library->table.first_id], found,
                         __ATOMIC_RELEASE);
    *function = found;
    return CSL_OK;
}

csl_status csl_library_resolve(csl_library *library, unsigned id, int header_version,
                               csl_function *function) {
    CSL_CLEAR_OUTPUT(function);
    CSL_NOT_NULL(library);
    const struct csl_table *table = &library->table;
    CSL_REQUIRE(id >> 16 == table->first_id >> 16, "library is %s, and the function is not its own",
                library->component->title);
    if (id - table->first_id >= table->count)
        return CSL_FAIL(CSL_ERR_NO_FUNCTION,
                        "function id %#x is newer than this cusparse-loader; "
                        "upgrade it",
                        id);
    return resolve(library, csl_symbol_name(library->component, id), id, header_version, function);
}

csl_status csl_library_lookup(csl_library *library, const char *name, int header_version,
                              csl_function *function) {
    CSL_CLEAR_OUTPUT(function);
    CSL_NOT_NULL(library);
    CSL_NOT_NULL(name);
    return resolve(library, name, csl_symbol_id(library->component, name), header_version,
                   function);
}

bool csl_library_has(csl_library *library, const char *name) {
    csl_function function = NULL;
    return library && name &&
           find(library, name, csl_symbol_id(library->component, name), &function) && function &&
           !is_refused(library, name);
}

csl_status csl_library_require(csl_library *library, const char *const *names) {
    csl_function function;
    for (; names && *names; names++)
        CSL_TRY(csl_library_lookup(library, *names, 0, &function));
    return CSL_OK;
}
