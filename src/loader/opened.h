/* The inside of a csl_library. */
#ifndef CSL_LOADER_OPENED_H
#define CSL_LOADER_OPENED_H

#include "loader/component.h"

#include <stdatomic.h>

struct csl_library {
    struct csl_table table;
    _Atomic(csl_function) *answers; /* every dlsym result so far, misses too */
    atomic_size_t references;
    _Atomic(csl_library *) next_default;
    const csl_component *component;
    void *handle; /* NULL if it is provided */
    int version, cuda_major;
    atomic_bool exit_is_guarded;
    const char *path;
    const char *limitation; /* NULL, or why the dependency's users are refused */
};

/* NULL if memory ran out. */
csl_library *csl_library_new(const csl_component *component, void *handle, const char *path,
                             const char *limitation);

/* Fails unless every one of these functions can be called. names may be NULL. */
csl_status csl_library_require(csl_library *library, const char *const *names);

#endif
