/* The rules by which a plan goes faster than the plain call. docs/performance.md
 * has their effect. */
#include "api/ops/product/strategy.h"

/* Up to this many multiplications, an SpMM's time is that of its launches, and ALG3
 * has just one. */
enum { LAUNCH_BOUND_WORK = 3000000 };

static int64_t larger(int64_t one, int64_t other) {
    return one > other ? one : other;
}

/* Sliced-ELL gives each row one thread, so a long row holds up all the rest. Where rows are long
 * and scattered, fetching x takes the time, and a copy does not pay for itself. */
static bool suits_slices(const struct csl_task *t, const struct csl_profile *p) {
    return t->context->version >= CSL_VERSION(12, 1, 0) &&
           p->longest_row <= larger(32, p->entries / 100000) &&
           (p->coherent || csl_type_size(t->c.type) == 4);
}

static bool is_balanced(const struct csl_profile *p) {
    return p->longest_row <= larger(64, p->entries / 8192);
}

static bool is_launch_bound(const struct csl_task *t, const struct csl_profile *p) {
    return p->entries * t->c.cols <= LAUNCH_BOUND_WORK && is_balanced(p);
}

/* ALG3 gives each row one warp. It wins where that warp has enough entries for its columns. */
static bool suits_alg3(const struct csl_task *t, const struct csl_profile *p) {
    int64_t row_bytes = (int64_t)csl_bytes(t->c.type, t->c.cols);
    int64_t mean = p->entries / t->c.rows;
    return is_launch_bound(t, p) || (row_bytes <= 128 && mean >= 8) ||
           (row_bytes <= 256 && mean >= (p->coherent ? 24 : 14));
}

static void tune_spmv(const struct csl_task *t, const struct csl_profile *p,
                      struct csl_strategy *s) {
    if (s->may_copy && suits_slices(t, p)) {
        s->form = CSL_AS_SLICES;
        s->most_stored = p->entries + p->entries / 4 + 1024;
    }
}

static void tune_row_major(const struct csl_task *t, const struct csl_profile *p,
                           struct csl_strategy *s) {
    if (suits_alg3(t, p)) {
        s->algorithm = CSL_ALG3;
    } else if (t->c.cols <= 8) {
        s->algorithm = CSL_ALG1;
    } else if (p->narrow && p->coherent && t->c.cols <= 32) {
        s->form = CSL_AS_COO;
        s->algorithm = CSL_ALG4;
    }
}

/* Row-major kernels are much faster on scattered columns. Staging costs a pass over B and C, which
 * pays once a row has several entries. */
static void tune_column_major(const struct csl_task *t, const struct csl_profile *p,
                              struct csl_strategy *s) {
    int64_t sides = t->b.rows + t->c.rows;
    if (is_launch_bound(t, p)) {
        s->algorithm = CSL_ALG3;
    } else if (p->entries >= (p->coherent ? 10 : 1) * sides &&
               t->c.cols >= (suits_alg3(t, p) ? 8 : 16)) {
        s->c = CSL_STAGE_ROW_MAJOR;
        tune_row_major(t, p, s);
    } else if (p->narrow && p->coherent && t->c.cols >= 16) {
        s->form = CSL_AS_COO;
        s->algorithm = CSL_ALG3;
    }
}

/* On a stencil the transposed kernels' atomic additions are cheap, so a stored transpose gains only
 * through a better kernel. */
static bool is_no_gain(const struct csl_task *t, const struct csl_profile *p,
                       const struct csl_strategy *s) {
    if (!t->c.row_major)
        return p->coherent && s->algorithm == CSL_ALG_DEFAULT && !s->c;
    return s->form == CSL_AS_COO && csl_bytes(t->c.type, t->c.cols) <= 128;
}

void csl_tune(const struct csl_task *t, const struct csl_profile *p, struct csl_strategy *s) {
    if (s->as_vectors) {
        tune_spmv(t, p, s);
        return;
    }
    if (t->c.row_major)
        tune_row_major(t, p, s);
    else
        tune_column_major(t, p, s);
    s->no_gain = is_no_gain(t, p, s);
    bool row_major = t->c.row_major || s->c == CSL_STAGE_ROW_MAJOR;
    if (t->b.row_major != row_major && (s->algorithm != CSL_ALG_DEFAULT || s->c))
        s->b = csl_stage_as(row_major);
    else if (s->c)
        s->b = CSL_IN_PLACE;
}
