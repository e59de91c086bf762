/* Being in a CUDA context as a guest. */
#ifndef CSL_API_VISIT_H
#define CSL_API_VISIT_H

#include "loader/call.h"

/* One life of a CUDA context. A reset keeps the address, but not the id. */
struct csl_home {
    csl_library *driver;
    void *raw;
    unsigned long long id; /* 0 on a driver before CUDA 12, which has none */
    int device;
    unsigned forks; /* how many lay behind the process that found it */
};

/* Fills in the id of the context's present life. */
void csl_home_identify(struct csl_home *home);

static inline bool csl_is_same_home(const struct csl_home *one, const struct csl_home *other) {
    return one->raw == other->raw && one->id == other->id && one->forks == other->forks;
}

/* In a forked child, where CUDA does not work and any lock may be held for ever. */
bool csl_is_inherited(const struct csl_home *home);

/* While one is open, its CUDA context is the thread's current one, and the thread is in relaxed
 * capture mode: no capture forbids its calls on other streams, or is ended by them. */
struct csl_visit {
    csl_library *driver; /* NULL unless it is open */
    bool pushed;
    bool stale; /* the CUDA context has been reset, so what was made in it must be left alone */
    int capture_mode;
};

csl_status csl_visit_begin(struct csl_visit *visit, const struct csl_home *home);
void csl_visit_end(struct csl_visit *visit);

/* For destructors, which leave the last error alone. False if CUDA must not be called, unless the
 * visit is open and stale: then for what outlives a reset. */
bool csl_visit_begin_quietly(struct csl_visit *visit, const struct csl_home *home);

#define CSL_VISIT_VARIABLE __attribute__((cleanup(csl_visit_end))) struct csl_visit
#define CSL_VISIT(home)                                                                            \
    CSL_VISIT_VARIABLE visit = {0};                                                                \
    CSL_TRY(csl_visit_begin(&visit, home))

#endif
