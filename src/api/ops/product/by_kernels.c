/* The back end that runs our own kernels. */
#include "api/core/launch.h"
#include "api/ops/product/recipe.h"
#include "api/ops/product/tuning.h"
#include "api/prepare/sparse.h"
#include "base/text.h"

/* A refresh of copied values costs about what this many runs gain, so they must stay still that
 * long first. */
enum { CALM_RUNS = 4 };

struct state {
    enum csl_form form;
    bool folds;
    struct csl_sparse rows;
    uint64_t last_stamp;
    int calm_runs;
    struct csl_port stage; /* for B, if it has a stage */
    struct csl_work work;
    struct csl_tuning tuning;
    struct k_product arguments;
    csl_buffer *list, *carries, *shortened;
};

/* One matrix times a batch of single columns is one product. */
static struct csl_view folded(const struct state *s, struct csl_view v) {
    const struct csl_view columns = {
        v.address, v.type, v.rows, v.batch_count, v.batch_stride, 1, .conjugate = v.conjugate};
    return s->folds ? columns : v;
}

static csl_status take_rows(struct state *s, csl_plan *plan, const struct csl_facts *t,
                            bool copies_values) {
    csl_context *context = plan->context;
    const csl_spmat *A = plan->operands.matrix;
    s->work.profile = csl_spmat_profile(A);
    s->work.profile.coherent |= t->a.format == CSL_SLICED_ELL;
    if (s->form == CSL_AS_ROWS)
        CSL_TRY(csl_sparse_rows(
            context, A, t->op ? CSL_OP_TRANSPOSE : CSL_OP_NONE,
            CSL_NEEDS_COPY | CSL_NEEDS_MAP | (copies_values ? 0 : CSL_NEEDS_NO_VALUES), &s->rows));
    else
        csl_sparse_share(A, &s->rows);
    if (!copies_values)
        CSL_REPLACE(s->rows.fields.values, NULL);
    if (s->form == CSL_WITH_OFFSETS)
        CSL_TRY(csl_add_offsets(context, &s->rows.fields));
    if (s->form != CSL_WITH_OFFSETS && s->form != CSL_AS_ROWS)
        return CSL_OK;
    s->work.profile = (struct csl_profile){t->entries};
    return !t->unchecked ? csl_profile_rows(context, &s->rows.fields, &s->work.profile) : CSL_OK;
}

static struct k_rows rows_of(const struct state *s, const struct csl_facts *t) {
    const csl_spmat_fields *f = &s->rows.fields;
    if (s->form == CSL_AS_NOTHING)
        return (struct k_rows){.rows = t->c.rows, .layout = K_COMPRESSED};
    return (struct k_rows){.offsets = csl_indices(f->offsets, 0),
                           .indices = csl_indices(f->indices, 0),
                           .offsets_step = f->offsets_stride,
                           .indices_step = f->indices_stride,
                           .values_step =
                               t->a.values_stride - (s->rows.is_copy ? f->indices_stride : 0),
                           .rows = f->rows,
                           .count = t->entries,
                           .shape = csl_shape_of(f),
                           .ell_cols = f->ell_cols,
                           .layout = csl_traits(f)->layout,
                           .base = f->base,
                           .type = (int)t->type,
                           .column_major_blocks = f->block_order == CSL_COLUMN_MAJOR};
}

static csl_status divide(struct state *s, csl_plan *plan) {
    csl_context *context = plan->context;
    struct k_product *a = &s->arguments;
    struct k_division *d = &a->division;
    int64_t lists = csl_structures(&s->rows.fields);
    *d = s->tuning.division;
    if (d->slots)
        CSL_TRY(csl_allocate(context, (csl_type)a->sum_type, a->batch * d->slots * a->cols,
                             &s->carries));
    a->carries = csl_address(s->carries, 0);
    if (!d->most_pieces && !d->tiles)
        return CSL_OK;
    int64_t bytes = (1 + d->tiles + K_PARTS(d->most_pieces, 2)) * K_LIST_HEAD;
    CSL_TRY(csl_allocate(context, CSL_I8, bytes * lists, &s->list));
    CSL_TRY(csl_buffer_zero(context, s->list));
    d->list = s->list->address;
    d->list_step = lists > 1 ? bytes : 0;
    return CSL_LAUNCH(context, divide_rows, .offsets = a->a.offsets, .division = *d,
                      .offsets_step = a->a.offsets_step, .rows = a->a.rows, .base = a->a.base,
                      .batch = lists);
}

/* It waits, to learn whether they all fit. */
static csl_status shorten_indices(struct state *s, csl_context *context) {
    struct k_product *a = &s->arguments;
    CSL_AUTO csl_buffer *failed = NULL;
    int64_t too_far;
    CSL_TRY(csl_allocate(context, CSL_F16, a->a.count, &s->shortened));
    CSL_TRY(csl_allocate(context, CSL_I32, 1, &failed));
    CSL_TRY(csl_buffer_zero(context, failed));
    CSL_TRY(CSL_LAUNCH(context, shorten_indices, .to = s->shortened->address,
                       .failed = failed->address, .offsets = a->a.offsets, .indices = a->a.indices,
                       .list = a->division.list, .tiles = s->tuning.row_blocks,
                       .rows_each = s->tuning.lanes.rows, .rows = a->a.rows, .base = a->a.base));
    CSL_TRY(csl_read_index(context, failed, 0, &too_far));
    if (too_far)
        CSL_REPLACE(s->shortened, NULL);
    a->shortened = csl_address(s->shortened, 0);
    return CSL_OK;
}

static unsigned variant_of(const struct state *s, bool mapped) {
    const struct k_product *a = &s->arguments;
    return s->tuning.variant | (a->batch > 1 ? K_BATCHED : 0) | (a->a.indices.wide ? K_WIDE : 0) |
           (a->a.layout != K_COMPRESSED ? K_OTHER_LAYOUT : 0) | (mapped ? K_MAPPED : 0) |
           (a->division.list ? K_DIVIDED : 0) | (a->division.tiles ? K_TILED : 0) |
           (a->shortened ? K_SHORTENED : 0);
}

/* All that a run may launch: with the map, and without it if there is no map or a copy. */
static csl_status preload(const struct state *s, csl_context *context) {
    const struct csl_tuning *t = &s->tuning;
    const bool mapped[] = {s->rows.map, s->rows.map && !s->rows.fields.values};
    for (size_t i = 0; i < CSL_COUNT(mapped) && t->method != K_GENERAL; i++) {
        CSL_TRY(csl_preload(context, t->kernel, variant_of(s, mapped[i])));
        CSL_TRY(csl_preload(context, t->finisher, variant_of(s, mapped[i])));
    }
    bool general = t->method == K_GENERAL || t->method == K_SCATTER;
    return general ? csl_preload(context, CSL_KERNEL_multiply, 0) : CSL_OK;
}

static csl_status build(void *state, csl_plan *plan, const struct csl_facts *t,
                        const struct csl_recipe *recipe) {
    struct state *s = state;
    csl_context *context = plan->context;
    struct csl_work *w = &s->work;
    s->form = recipe->form;
    s->folds = t->a.batch_count == 1 && t->b.batch_count > 1 && csl_view_is_vector(&t->b) &&
               csl_view_is_vector(&t->c);
    *w = (struct csl_work){.capability = t->capability,
                           .scatters = s->form == CSL_SCATTERED,
                           .b = folded(s, t->b),
                           .c = folded(s, t->c)};
    CSL_TRY(take_rows(s, plan, t, recipe->copies_values));
    w->a = rows_of(s, t);
    if (csl_pays_to_stage(w) &&
        csl_bytes(w->b.type, w->b.rows * w->b.cols * w->b.batch_count) <= recipe->spare) {
        CSL_TRY(csl_port_open(context, &s->stage, &w->b, CSL_STAGE_ROW_MAJOR));
        w->b = s->stage.view;
    }
    s->arguments = (struct k_product){.a = w->a,
                                      .cols = w->c.cols,
                                      .batch = w->c.batch_count,
                                      .sum_type = (int)csl_compute_type(t->c.type),
                                      .conjugate_a = t->op == CSL_OP_CONJUGATE_TRANSPOSE,
                                      .conjugate_b = w->b.conjugate};
    s->tuning = csl_tune(w);
    CSL_TRY(divide(s, plan));
    if (t->lasting && s->tuning.shortens && csl_structures(&t->a) == 1 &&
        2 * (size_t)t->entries <= recipe->spare)
        CSL_TRY(shorten_indices(s, context));
    return t->lasting ? preload(s, context) : CSL_OK;
}

/* Both ways give the same bits. A replay sees no write counts, so a capture reads A's own. */
static csl_status choose_values(struct state *s, csl_context *context, const csl_spmat *A) {
    struct k_rows *a = &s->arguments.a;
    a->values = A->fields.values->address;
    a->map = csl_address(s->rows.map, 0);
    if (!s->rows.fields.values || context->capturing || csl_changes_unseen(A->fields.values))
        return CSL_OK;
    if (csl_sparse_is_behind(&s->rows, A)) {
        s->calm_runs = s->last_stamp == csl_values_stamp(A) ? s->calm_runs + 1 : 0;
        s->last_stamp = csl_values_stamp(A);
        if (s->calm_runs < CALM_RUNS)
            return CSL_OK;
        CSL_TRY(csl_sparse_follow(context, A, &s->rows, NULL));
    }
    a->values = s->rows.fields.values->address;
    a->map = 0;
    return CSL_OK;
}

static csl_status launch(struct state *s, csl_context *context, enum csl_kernel kernel, int64_t x,
                         int64_t y) {
    struct k_product *a = &s->arguments;
    for (a->first_z = 0; a->first_z < a->batch; a->first_z += CSL_GRID_LIMIT) {
        for (a->first_y = 0; a->first_y < y; a->first_y += CSL_GRID_LIMIT) {
            struct csl_grid grid = {(unsigned)x, (unsigned)csl_min(y - a->first_y, CSL_GRID_LIMIT),
                                    (unsigned)csl_min(a->batch - a->first_z, CSL_GRID_LIMIT),
                                    s->tuning.shared_bytes};
            CSL_TRY(csl_launch_grid(context, kernel, variant_of(s, a->a.map), grid, a));
        }
    }
    return CSL_OK;
}

static csl_status run(void *state, csl_plan *plan, const struct csl_run *run,
                      struct csl_scalars *scalars) {
    struct state *s = state;
    csl_context *context = plan->context;
    struct k_product *a = &s->arguments;
    struct csl_view b = folded(s, run->views[0]);
    struct csl_view c = folded(s, run->views[1]);
    if (s->stage.stage) {
        CSL_TRY(csl_port_load(context, &s->stage, &b, true));
        b = s->stage.view;
    }
    if (!csl_is_aligned((b.address ^ s->work.b.address) | (c.address ^ s->work.c.address))) {
        s->work.b = b;
        s->work.c = c;
        s->tuning = csl_tune(&s->work);
    }
    const struct csl_tuning *t = &s->tuning;
    CSL_TRY(choose_values(s, context, plan->operands.matrix));
    a->b = csl_view_for_kernel(&b);
    a->c = csl_view_for_kernel(&c);
    a->alpha = csl_scalar_for_kernel(scalars, 0);
    a->beta = csl_scalar_for_kernel(scalars, 1);
    a->blends = a->alpha.at || scalars->is_zero[0] || !scalars->is_zero[1];
    a->lanes = t->lanes;
    if (t->method == K_GENERAL)
        return csl_launch_multiply(context, a);
    if (t->method == K_SCATTER)
        CSL_TRY(csl_view_scale(context, &c, scalars, 1));
    CSL_TRY(
        launch(s, context, t->kernel, a->division.piece_blocks + t->row_blocks, t->column_groups));
    if (!s->carries)
        return CSL_OK;
    a->lanes = (struct k_lanes){.column_bits = a->cols < 8 ? 0 : 3, .finishes = true};
    int64_t blocks = csl_min(K_PARTS(a->division.most_pieces, 8), K_PARTS(K_FEW_BLOCKS, a->batch));
    return launch(s, context, t->finisher, blocks, K_PARTS(a->cols, 1 << a->lanes.column_bits));
}

static size_t bytes(const void *state) {
    const struct state *s = state;
    return csl_sparse_bytes(&s->rows) +
           csl_held_bytes(s->form == CSL_WITH_OFFSETS ? s->rows.fields.offsets : NULL) +
           csl_held_bytes(s->stage.stage) + csl_held_bytes(s->list) + csl_held_bytes(s->carries) +
           csl_held_bytes(s->shortened);
}

static void describe(const void *state, char *text, size_t size) {
    const struct state *s = state;
    const char *on = s->rows.fields.values ? "a CSR copy" : "A's own values, through a CSR index";
    csl_append(text, size, "our kernel %s, on %s%s%s%s", csl_kernel_name(s->tuning.kernel),
               s->rows.is_copy ? on : "A's own arrays",
               s->work.scatters ? ", adding in any order" : "",
               s->shortened ? ", with 16-bit indices" : "", s->stage.stage ? ", B staged" : "");
}

static void free_state(void *state) {
    struct state *s = state;
    csl_release(s->list);
    csl_release(s->carries);
    csl_release(s->shortened);
    csl_port_close(&s->stage);
    csl_sparse_free(&s->rows);
}

const struct csl_backend csl_by_kernels = {
    sizeof(struct state), build, run, bytes, describe, free_state};
