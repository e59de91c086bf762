/* Cutting a job into parts. */
#include "host/work.h"
#include "kernels/portable.h"

struct shared {
    void (*run)(const void *job, struct share share);
    const void *job;
    int parts;
};

static void run_part(void *data, int part) {
    const struct shared *shared = data;
    shared->run(shared->job, (struct share){part, shared->parts});
}

int csl_host_share_out(double work, void (*run)(const void *job, struct share share),
                       const void *job) {
    if (work < 2 * LEAST_SHARE) {
        run(job, (struct share){0, 1});
        return 1;
    }
    int parts = work < (double)MOST_PARTS * LEAST_SHARE ? (int)(work / LEAST_SHARE) : MOST_PARTS;
    csl_host_for(parts, run_part, &(struct shared){run, job, parts});
    return parts;
}

/* A row weighs as much as an entry, so that empty rows are shared out too. */
static k_int row_at(struct k_indices offsets, k_int rows, k_int weight) {
    k_int low = 0;
    for (k_int high = rows; low < high;) {
        k_int middle = low + (high - low) / 2;
        if (index_at(offsets, middle) - index_at(offsets, 0) + middle < weight)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct span csl_host_rows_of(struct share share, struct k_indices offsets, k_int rows) {
    if (share.parts == 1)
        return (struct span){0, rows};
    struct span weights = span_of(share, index_at(offsets, rows) - index_at(offsets, 0) + rows);
    return (struct span){row_at(offsets, rows, weights.first), row_at(offsets, rows, weights.end)};
}
