#include "runtime.h"

#include <csl/dropin.h>
#include <csl/gpu.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A forwarder is only a jump, so nobody counts the threads that are inside the library. */
enum { EXIT_GRACE_MICROSECONDS = 20000 };

static _Atomic(struct csl_slot *) bound;
static _Atomic uintptr_t exiting_thread;
static atomic_bool makes_handles;

/* A library that was opened late is destroyed early, before CUDA starts to refuse the calls of
 * other threads. So the exit first turns them away, and gives those inside time to leave. */
static void unbind_all(void) {
    if (atomic_exchange(&exiting_thread, (uintptr_t)pthread_self()))
        return;
    for (struct csl_slot *slot = atomic_load(&bound); slot; slot = slot->next)
        __atomic_store_n(&slot->target, slot->binder, __ATOMIC_SEQ_CST);
    if (atomic_load(&makes_handles))
        usleep(EXIT_GRACE_MICROSECONDS);
}

static void publish(struct csl_slot *slot, csl_function function) {
    csl_function binder = __atomic_exchange_n(&slot->target, function, __ATOMIC_SEQ_CST);
    if (binder == function)
        return;
    slot->binder = binder;
    slot->next = atomic_load(&bound);
    while (!atomic_compare_exchange_weak(&bound, &slot->next, slot)) {
    }
}

/* The handler must be newer than the library's own. */
static bool guard_exit(const struct csl_dropin *dropin) {
    static atomic_bool guarded[2];
    atomic_bool *done = &guarded[dropin == &csl_dropin_cublas];
    if (!atomic_load(done) && atexit(unbind_all) == 0)
        atomic_store(done, true);
    return atomic_load(done);
}

/* Only the header's own major has the header's ABI. */
static csl_open_options options_for(const struct csl_dropin *dropin) {
    int major = CSL_VERSION_MAJOR(dropin->header_version);
    return (csl_open_options){.min_version = CSL_VERSION(major, 0, 0),
                              .below_version = CSL_VERSION(major + 1, 0, 0)};
}

static csl_status open_library(const struct csl_dropin *dropin, csl_library **library) {
    csl_open_options options = options_for(dropin);
    csl_library *cusparse = NULL;
    /* cuBLAS follows cuSPARSE's installation, whichever of them is called first. */
    if (&csl_dropin_cusparse && dropin != &csl_dropin_cusparse) {
        const csl_open_options leader = options_for(&csl_dropin_cusparse);
        csl_library_default(csl_dropin_cusparse.component(), &leader, &cusparse);
        options.beside = cusparse;
    }
    csl_status status = csl_library_default(dropin->component(), &options, library);
    csl_library_release(cusparse);
    return status;
}

int csl_dropin_bind(const struct csl_dropin *dropin, const char *name, bool needs_gpu,
                    struct csl_slot *slot, csl_function *function) {
    int devices;
    csl_library *library;
    uintptr_t exiting = atomic_load(&exiting_thread);
    /* With no GPU, the real cusparseCreate prints. */
    if ((exiting && exiting != (uintptr_t)pthread_self()) ||
        (needs_gpu && csl_device_count(&devices) != CSL_OK) ||
        open_library(dropin, &library) != CSL_OK)
        return dropin->not_initialized;
    csl_status status = csl_library_lookup(library, name, dropin->header_version, function);
    csl_library_release(library);
    if (status != CSL_OK)
        return status == CSL_ERR_FORKED ? dropin->not_initialized : dropin->not_supported;
    if (needs_gpu)
        atomic_store(&makes_handles, true);
    if (!exiting && guard_exit(dropin))
        publish(slot, *function);
    return 0;
}

static csl_status check_function(const struct csl_dropin *dropin, csl_library *library,
                                 const char *name) {
    /* cublas_v2.h renames cublasCreate to cublasCreate_v2, and
     * cublasDdot_64 to cublasDdot_v2_64. */
    char renamed[128];
    size_t length = strlen(name);
    length -= length > 3 && strcmp(name + length - 3, "_64") == 0 ? 3 : 0;
    snprintf(renamed, sizeof renamed, "%.*s_v2%s", (int)length, name, name + length);
    csl_function function;
    return csl_library_lookup(library, csl_library_has(library, renamed) ? renamed : name,
                              dropin->header_version, &function);
}

static bool belongs_to(const struct csl_dropin *dropin, const char *name) {
    return dropin && strncmp(name, dropin->prefix, strlen(dropin->prefix)) == 0;
}

/* A name that is nobody's goes to the first drop-in, whose error then names it. */
static csl_status check_library(const struct csl_dropin *dropin, const struct csl_dropin *other,
                                const char *const *functions) {
    csl_library *library;
    csl_status status = open_library(dropin, &library);
    for (; status == CSL_OK && functions && *functions; functions++)
        if (!belongs_to(other, *functions))
            status = check_function(dropin, library, *functions);
    csl_library_release(library);
    return status;
}

csl_status csl_dropin_check(const char *const *functions) {
    const struct csl_dropin *cusparse = &csl_dropin_cusparse;
    const struct csl_dropin *cublas = &csl_dropin_cublas;
    int devices;
    csl_status status = csl_device_count(&devices);
    if (status == CSL_OK && cusparse) {
        const csl_open_options options = options_for(cusparse);
        status = csl_gpu_check(&options);
        status = status ? status : check_library(cusparse, cublas, functions);
    }
    if (status == CSL_OK && cublas)
        status = check_library(cublas, cusparse, functions);
    return status;
}
