#include "api/core/process.h"
#include "loader/opened.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/* A call may be waiting for work that never ends. */
enum { MOST_MILLISECONDS = 2000 };

/* Cheaper on every call than getpid. glibc drops the handler when our module is unloaded. */
static atomic_uint forks;
static atomic_bool counting_forks;

static atomic_long inside;
static _Atomic uintptr_t exiting_thread;

static void count_fork(void) {
    atomic_fetch_add(&forks, 1);
    atomic_store(&inside, 0);
}

csl_status csl_count_forks(void) {
    /* Racing threads may each add a handler, which does no harm. */
    if (!atomic_load(&counting_forks) && pthread_atfork(NULL, NULL, count_fork) != 0)
        return CSL_FAIL_NO_MEMORY();
    atomic_store(&counting_forks, true);
    return CSL_OK;
}

unsigned csl_forks(void) {
    return atomic_load_explicit(&forks, memory_order_relaxed);
}

static void close_gate(void) {
    if (atomic_exchange(&exiting_thread, (uintptr_t)pthread_self()))
        return;
    for (int waited = 0; atomic_load(&inside) > 0 && waited < MOST_MILLISECONDS; waited++)
        usleep(1000);
}

csl_status csl_guard_exit(csl_library *library) {
    if (!atomic_load(&library->exit_is_guarded) && atexit(close_gate) != 0)
        return CSL_FAIL_NO_MEMORY();
    atomic_store(&library->exit_is_guarded, true);
    return CSL_OK;
}

bool csl_pass_gate(void) {
    atomic_fetch_add(&inside, 1);
    uintptr_t exiting = atomic_load(&exiting_thread);
    if (!exiting || exiting == (uintptr_t)pthread_self())
        return true;
    csl_leave_gate();
    return false;
}

void csl_leave_gate(void) {
    atomic_fetch_sub(&inside, 1);
}
