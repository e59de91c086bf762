/* Calling NVIDIA's functions through a library's table, with the prototypes in src/abi. */
#ifndef CSL_LOADER_CALL_H
#define CSL_LOADER_CALL_H

#include "abi/abi.h"
#include "base/error.h"

/* Records that a function returned this code, and returns the status that it comes out as. */
__attribute__((cold)) csl_status csl_nvidia_failure(csl_library *library, unsigned id, int code);

/* Resolves and calls a function. Gives a csl_status. */
#define CSL_CALL(library, name, ...) CSL_CALL_LIKE(library, name, CSL_ID_##name, __VA_ARGS__)

/* The same for the function with this id, which has the prototype of name. */
#define CSL_CALL_LIKE(library, name, id, ...)                                                      \
    __extension__({                                                                                \
        nv_##name called;                                                                          \
        csl_status outcome = csl_table_get(library, id, NV_HEADER_##name, (void *)&called);        \
        int returned = outcome ? 0 : called(__VA_ARGS__);                                          \
        returned ? csl_nvidia_failure(library, id, returned) : outcome;                            \
    })

/* The same for clean-up and for questions: gives NVIDIA's code, or -1 if the function is missing,
 * and does not replace the error that is being handled. */
#define CSL_CALL_QUIETLY(library, name, ...)                                                       \
    __extension__({                                                                                \
        nv_##name quiet = (nv_##name)csl_function_or_null(library, CSL_ID_##name);                 \
        quiet ? quiet(__VA_ARGS__) : -1;                                                           \
    })

csl_function csl_find_function(csl_library *library, unsigned id);

static inline csl_function csl_function_or_null(csl_library *library, unsigned id) {
    const struct csl_table *table = (const struct csl_table *)(void *)library;
    csl_function warm = __atomic_load_n(&table->slots[id - table->first_id], __ATOMIC_ACQUIRE);
    return warm ? warm : csl_find_function(library, id);
}

/* Opens the default driver and initialises CUDA. The caller releases *driver. */
csl_status csl_driver_start(csl_library **driver);

#endif
