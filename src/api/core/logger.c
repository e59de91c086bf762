#include "api/core/object.h"
#include "loader/call.h"
#include "loader/modules.h"
#include "loader/opened.h"

#include <csl/logger.h>
#include <stdlib.h>

/* cuSPARSE's callback takes no argument of ours, so each loaded file needs its own relay. */
#define EACH_SLOT(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7)

/* It holds function pointers and no reference, so that withdrawing has nothing to free. */
static struct slot {
    _Atomic(void *) file; /* the dlopen handle */
    _Atomic(nv_cusparseLoggerSetCallback) set_callback;
    _Atomic(nv_cusparseLoggerSetLevel) set_level;
    _Atomic(csl_log_callback) callback;
    atomic_bool armed;
    _Atomic uint64_t home; /* what home_of(callback) was when it was set */
} slots[8];

/* A hash of the name of the module that holds a function; 0 if none does. */
static uint64_t home_of(csl_log_callback callback) {
    struct csl_module module;
    const struct csl_module_query query = {.address = __extension__(const void *) callback};
    if (!csl_module_find(query, &module, NULL))
        return 0;
    uint64_t hash = 0xcbf29ce484222325;
    for (const char *c = module.name; *c; c++)
        hash = (hash ^ (unsigned char)*c) * 0x100000001b3;
    return hash | 1;
}

/* A plugin that uses the shared loader can be unloaded while we stay. */
static void relay(struct slot *slot, int level, const char *function, const char *message) {
    csl_log_callback callback = atomic_load(&slot->callback);
    if (callback && home_of(callback) == atomic_load(&slot->home))
        callback(level, function, message);
}

#define DEFINE_RELAY(n)                                                                            \
    static void relay_##n(int level, const char *function, const char *message) {                  \
        relay(&slots[n], level, function, message);                                                \
    }
EACH_SLOT(DEFINE_RELAY)

static void withdraw(void) {
    for (struct slot *slot = slots; slot < slots + CSL_COUNT(slots); slot++) {
        if (!atomic_exchange(&slot->armed, false))
            continue;
        /* The callback goes first, since setting the level is itself logged. */
        bool had_callback = atomic_exchange(&slot->callback, NULL) != NULL;
        nv_cusparseLoggerSetLevel set_level = atomic_load(&slot->set_level);
        nv_cusparseLoggerSetCallback set_callback = atomic_load(&slot->set_callback);
        set_level(0);
        if (had_callback)
            set_callback(NULL);
    }
}

/* Follows a call on the logger. At exit a destructor would come too late, after cuSPARSE has
 * destroyed its logger. A handler added once that exists runs before, and glibc also runs and drops
 * it when our module is unloaded. */
static csl_status withdraw_later(struct slot *slot, csl_status status) {
    if (atomic_exchange(&slot->armed, true) || atexit(withdraw) == 0)
        return status;
    withdraw();
    return CSL_FAIL_NO_MEMORY();
}

static csl_status claim(csl_library *cusparse, struct slot **claimed) {
    nv_cusparseLoggerSetCallback set_callback;
    nv_cusparseLoggerSetLevel set_level;
    CSL_NOT_NULL(cusparse);
    CSL_TRY(csl_table_get(cusparse, CSL_ID_cusparseLoggerSetCallback, 0, (void *)&set_callback));
    CSL_TRY(csl_table_get(cusparse, CSL_ID_cusparseLoggerSetLevel, 0, (void *)&set_level));
    for (struct slot *slot = slots; slot < slots + CSL_COUNT(slots); slot++) {
        void *file = NULL;
        if (atomic_compare_exchange_strong(&slot->file, &file, cusparse->handle) ||
            file == cusparse->handle) {
            atomic_store(&slot->set_callback, set_callback);
            atomic_store(&slot->set_level, set_level);
            *claimed = slot;
            return CSL_OK;
        }
    }
    return CSL_FAIL(CSL_ERR_UNSUPPORTED, "the logger serves at most %zu copies of cuSPARSE",
                    CSL_COUNT(slots));
}

csl_status csl_logger_set_callback(csl_library *cusparse, csl_log_callback callback) {
#define RELAY_NAME(n) relay_##n,
    static const nv_logger relays[] = {EACH_SLOT(RELAY_NAME)};
    struct slot *slot;
    CSL_TRY(claim(cusparse, &slot));
    atomic_store(&slot->home, callback ? home_of(callback) : 0);
    atomic_store(&slot->callback, callback);
    return withdraw_later(slot, CSL_CALL(cusparse, cusparseLoggerSetCallback,
                                         callback ? relays[slot - slots] : NULL));
}

csl_status csl_logger_set_level(csl_library *cusparse, int level) {
    struct slot *slot;
    CSL_REQUIRE(level >= 0 && level <= 5, "level is %d, but must be 0 to 5", level);
    CSL_TRY(claim(cusparse, &slot));
    return withdraw_later(slot, CSL_CALL(cusparse, cusparseLoggerSetLevel, level));
}

csl_status csl_logger_set_mask(csl_library *cusparse, int mask) {
    struct slot *slot;
    CSL_REQUIRE(mask >= 0 && mask <= 31, "mask is %d, but must be 0 to 31", mask);
    CSL_TRY(claim(cusparse, &slot));
    return withdraw_later(slot, CSL_CALL(cusparse, cusparseLoggerSetMask, mask));
}

csl_status csl_logger_set_file(csl_library *cusparse, FILE *file) {
    struct slot *slot;
    CSL_NOT_NULL(file);
    CSL_TRY(claim(cusparse, &slot));
    return withdraw_later(slot, CSL_CALL(cusparse, cusparseLoggerSetFile, file));
}

csl_status csl_logger_open_file(csl_library *cusparse, const char *path) {
    CSL_NOT_NULL(path);
    CSL_NOT_NULL(cusparse);
    /* cuSPARSE does not say when it cannot open the file. */
    FILE *trial = fopen(path, "ae");
    CSL_REQUIRE(trial, "path %s cannot be opened for writing", path);
    fclose(trial);
    return CSL_CALL(cusparse, cusparseLoggerOpenFile, path);
}

csl_status csl_logger_disable(csl_library *cusparse) {
    CSL_NOT_NULL(cusparse);
    return CSL_CALL(cusparse, cusparseLoggerForceDisable, );
}
