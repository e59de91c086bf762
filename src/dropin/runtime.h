/* What the generated forwarders are built on. All of it goes through the loader's public API. */
#ifndef CSL_DROPIN_RUNTIME_H
#define CSL_DROPIN_RUNTIME_H

#include <csl/library.h>

struct csl_dropin {
    const csl_component *(*component)(void);
    const char *prefix;
    int header_version;
    int not_initialized, not_supported; /* the library's own codes */
};

struct csl_slot {
    csl_function target;
    csl_function binder; /* what the target was before it was bound */
    struct csl_slot *next;
};

/* Each is defined with its forwarders, so it is there only if the module calls one of them. */
#pragma GCC visibility push(hidden)
extern const struct csl_dropin csl_dropin_cusparse __attribute__((weak));
extern const struct csl_dropin csl_dropin_cublas __attribute__((weak));

/* Gives the real function, sets the slot to it and returns 0; or returns the code for the caller to
 * give. */
__attribute__((cold)) int csl_dropin_bind(const struct csl_dropin *dropin, const char *name,
                                          bool needs_gpu, struct csl_slot *slot,
                                          csl_function *function);
#pragma GCC visibility pop

/* A forwarder is one jump through its slot, which first leads to a function that binds it. The
 * assembler name keeps the definition apart from the header's declaration and macros. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own. */
#define CSL_FORWARD(dropin, result, name, parameters, arguments, needs_gpu, give, failure)         \
    __attribute__((cold)) static result first_##name parameters;                                   \
    static struct csl_slot slot_##name = {(csl_function)first_##name};                             \
    result forward_##name parameters __asm__(#name);                                               \
    result forward_##name parameters {                                                             \
        give((result(*) parameters)__atomic_load_n(&slot_##name.target, __ATOMIC_RELAXED))         \
            arguments;                                                                             \
    }                                                                                              \
    static result first_##name parameters {                                                        \
        static const char text[] = #name;                                                          \
        csl_function real;                                                                         \
        int code = csl_dropin_bind(&(dropin), text, needs_gpu, &slot_##name, &real);               \
        if (code)                                                                                  \
            return failure;                                                                        \
        give((result(*) parameters)real) arguments;                                                \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
