/* How the host's libraries get work done. Like NVIDIA's, they leave that to the driver. */
#ifndef CSL_HOST_WORK_H
#define CSL_HOST_WORK_H

#include "kernels/kernels.h"
#include <stddef.h>

/* Has run(job) done in the stream's order, and gives 0. The job must not point to anything of the
 * caller's but the operands' memory. */
int csl_host_queue(void *stream, void (*run)(const void *job), const void *job, size_t size);

/* For a call that has to see the data before it returns. */
void csl_host_wait(void *stream);

/* Calls task(job, i) for each i below count, through the current context's parallel-for. */
void csl_host_for(int count, void (*task)(void *job, int index), void *job);

/* One of the parts of a job. Their number follows from its size alone, so that a result has the
 * same bits on any number of threads. */
struct share {
    k_int part, parts;
};

enum { LEAST_SHARE = 16384, MOST_PARTS = 256 };

/* Does a job of about this many multiplications, in parts. Returns their number (shares.c). */
int csl_host_share_out(double work, void (*run)(const void *job, struct share share),
                       const void *job);

struct span {
    k_int first, end;
};

static inline struct span span_of(struct share share, k_int count) {
    k_int each = K_PARTS(count, share.parts);
    k_int end = (share.part + 1) * each;
    return (struct span){end - each < count ? end - each : count, end < count ? end : count};
}

/* The same for the rows of CSR, with about as many entries in each part (shares.c). */
struct span csl_host_rows_of(struct share share, struct k_indices offsets, k_int rows);

#endif
