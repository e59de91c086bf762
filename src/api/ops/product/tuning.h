/* Which of our kernels takes a product, and how its threads are laid out. These rules decide only
 * the speed; docs/performance.md has their effect. */
#ifndef CSL_API_TUNING_H
#define CSL_API_TUNING_H

#include "api/operands/spmat.h"
#include "api/operands/view.h"

struct csl_work {
    struct k_rows a;
    struct csl_profile profile;
    int capability;
    bool scatters;
    struct csl_view b, c;
};

/* The division does not depend on where B and C lie, so one list serves every run of a plan. */
struct csl_tuning {
    enum k_method method;
    enum csl_kernel kernel, finisher;
    struct k_lanes lanes;
    struct k_division division; /* with no list yet */
    int64_t row_blocks, column_groups;
    unsigned shared_bytes, variant;
    bool shortens; /* a plan should try 16-bit indices */
};

/* They count in 32 bits where they can. */
bool csl_suits_tuned_kernels(int64_t longest_row, const struct csl_view *b,
                             const struct csl_view *c);

/* Whether a row-major copy of B, made at each run, saves more than it costs. */
bool csl_pays_to_stage(const struct csl_work *work);

struct csl_tuning csl_tune(const struct csl_work *work);

#endif
