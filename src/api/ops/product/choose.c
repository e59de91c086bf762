/* Who computes a product, and on what form of A. */
#include "api/ops/product/recipe.h"
#include "api/ops/product/tuning.h"
#include "api/prepare/sparse.h"

static size_t structure_bytes(const struct csl_facts *t) {
    return csl_bytes(CSL_I32, (t->c.rows + 1 + 2 * t->stored) * csl_structures(&t->a));
}

/* Atomic additions of doubles came with compute capability 6.0. */
static bool can_scatter(const struct csl_facts *t) {
    return csl_traits(&t->a)->compressed && csl_is_uniform(t) && !t->repeatable &&
           t->capability >= 60 && csl_suits_tuned_kernels(t->longest_row, &t->b, &t->c);
}

static enum csl_form form_for_kernels(const struct csl_facts *t, bool affords_rows) {
    if (!t->entries)
        return CSL_AS_NOTHING;
    if (csl_runs_across(t->a.format, t->op))
        return !affords_rows && can_scatter(t) ? CSL_SCATTERED : CSL_AS_ROWS;
    if (t->a.format == CSL_COO)
        return t->rows_grouped ? CSL_WITH_OFFSETS : CSL_AS_ROWS;
    return csl_traits(&t->a)->has_blocks && affords_rows ? CSL_AS_ROWS : CSL_AS_STORED;
}

/* Why cuSPARSE, if it is sound, is to be preferred to our kernels; NULL if it is not. */
static const char *merit_of_cusparse(const struct csl_facts *t, bool affords_rows) {
    if (t->algorithm)
        return "the options ask for its algorithm";
    if (csl_traits(&t->a)->has_blocks)
        return "it has kernels for blocks";
    bool needs_rows =
        csl_runs_across(t->a.format, t->op) || (t->a.format == CSL_COO && !t->lasting);
    return needs_rows && !affords_rows ? "it needs no converted copy" : NULL;
}

/* A CPU scatters one column faster than it reads A's values through an index. */
static bool gains_from_rows(const struct csl_facts *t) {
    return t->capability || t->steady || t->c.cols > 1;
}

struct csl_recipe csl_choose(const struct csl_facts *t) {
    size_t budget = t->algorithm ? 0 : t->budget;
    bool affords_rows = t->lasting && !t->unchecked && csl_can_copy(&t->a, t->stored) &&
                        structure_bytes(t) <= budget && gains_from_rows(t);
    const char *merit = merit_of_cusparse(t, affords_rows);
    const char *why = t->repeatable ? "the options ask for repeatable results" : csl_objection(t);
    if (merit && !why)
        return (struct csl_recipe){&csl_by_cusparse, merit,
                                   .fetches_scalars = t->a.format == CSL_BLOCKED_ELL};

    if (!why)
        why = t->capability ? "it is usually faster than cuSPARSE" : "it runs on the host";
    struct csl_recipe recipe = {&csl_by_kernels, why, form_for_kernels(t, affords_rows),
                                .spare = budget};
    if (recipe.form != CSL_AS_ROWS)
        return recipe;
    recipe.spare = affords_rows ? budget - structure_bytes(t) : 0;
    size_t values = csl_bytes(t->type, t->entries);
    recipe.copies_values = t->steady && t->a.batch_count == 1 && values <= recipe.spare;
    recipe.spare -= recipe.copies_values ? values : 0;
    return recipe;
}
