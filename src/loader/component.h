/* One of NVIDIA's libraries, described by data. */
#ifndef CSL_LOADER_COMPONENT_H
#define CSL_LOADER_COMPONENT_H

#include <csl/table.h>
#include <stdint.h>

/* Packed, since every program carries the whole list. */
__extension__ struct csl_symbol {
    uint64_t name : 16; /* offset into csl_symbols.names, which needs no relocation */
    uint64_t first : 24, removed : 24; /* versions; 0 for always and for never */
};

struct csl_release {
    uint64_t build_id;
    int version, cuda;
};

struct csl_signature_change {
    unsigned id;
    int version;
};

/* The last two lists end with a zero entry. */
struct csl_symbols {
    unsigned first_id, count;
    const char *names;
    const struct csl_symbol *entries;
    const struct csl_release *releases; /* oldest first */
    const struct csl_signature_change *changes;
};

struct csl_dependency {
    const char *stem;  /* "libnvJitLink.so" */
    const char *wheel; /* its folder under nvidia/ in a wheel for CUDA 12 or older */
    /* If set, a copy that lacks some of the imports with this prefix is tolerated, and the
     * functions that start with one of users are refused. */
    const char *import_prefix;
    const char *users[3];
};

struct csl_component {
    const char *title;       /* "cuSPARSE" */
    const char *prefix;      /* of its functions */
    const char *variable;    /* the override */
    const char *stem;        /* "libcusparse.so" */
    const char *suffixes[5]; /* of its file names, newest first; ends with NULL */
    const char *wheel;       /* as in csl_dependency; NULL if only the system installs it */
    const char *companion;   /* stem of the library whose installation is preferred */
    const char *header, *version_macro;
    const char *advice; /* what to do when there is none */
    int oldest;         /* version */
    int newest_major;   /* a later one may have changed anything; 0 for no limit */
    const char *version_function;
    int (*ask_version)(csl_function version_function, int *version); /* returns NVIDIA's code */
    const struct csl_dependency *dependency;
    const struct csl_symbols *symbols;
};

/* ask_version for cusparseGetProperty and cublasGetProperty. */
int csl_ask_properties(csl_function get_property, int *version);

/* The id of a listed function, or 0. */
unsigned csl_symbol_id(const csl_component *component, const char *name);
const char *csl_symbol_name(const csl_component *component, unsigned id);

/* The version that changed a function's signature between two versions, or 0. */
int csl_signature_change(const csl_component *component, unsigned id, int one, int other);

/* The CUDA release of the newest known release up to this version, or 0. */
int csl_cuda_of(const csl_component *component, int version);

/* Appends which release added or removed a function that this version lacks. */
__attribute__((cold)) void csl_append_history(char *text, size_t size,
                                              const csl_component *component, const char *name,
                                              int version);

/* Whether the function must be refused when the dependency is too old. */
bool csl_needs_dependency(const csl_component *component, const char *name);

#endif
