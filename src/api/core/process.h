/* The two ends of CUDA in a process: a fork, and the exit. */
#ifndef CSL_API_PROCESS_H
#define CSL_API_PROCESS_H

#include "loader/call.h"

/* From now on, csl_forks counts. */
csl_status csl_count_forks(void);

/* How many forks lie behind this process. */
unsigned csl_forks(void);

/* A library that was opened late is destroyed early, before CUDA starts to refuse the calls of
 * other threads. This makes the exit first turn them away, and wait for those that are inside. */
csl_status csl_guard_exit(csl_library *library);

/* Around every use of NVIDIA's libraries. False if another thread is ending the process. */
bool csl_pass_gate(void);
void csl_leave_gate(void);

#endif
