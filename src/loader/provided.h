/* A library whose functions are our own, and come from no file. */
#ifndef CSL_LOADER_PROVIDED_H
#define CSL_LOADER_PROVIDED_H

#include "loader/opened.h"

/* A list of these ends with a zero. */
struct csl_provided {
    unsigned id;
    csl_function function;
};

/* It has those of the listed functions that the component's release of this version has. `lists`
 * ends with NULL. NULL if memory ran out. */
csl_library *csl_library_provide(const csl_component *component, const char *name, int version,
                                 const struct csl_provided *const lists[]);

static inline bool csl_is_provided(const csl_library *library) {
    return !library->handle;
}

#endif
