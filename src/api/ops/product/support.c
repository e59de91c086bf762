/* What cuSPARSE computes correctly on a matrix as it is stored. The rest goes through
 * a CSR copy. */
#include "api/core/defects.h"
#include "api/ops/product/strategy.h"
#include "api/prepare/sparse.h"

int csl_nv_algorithm(csl_format format, bool vectors, csl_algorithm algorithm) {
    static const int numbers[2][2][4] = {
        {{NV_CUSPARSE_SPMM_CSR_ALG1, NV_CUSPARSE_SPMM_CSR_ALG2, NV_CUSPARSE_SPMM_CSR_ALG3, -1},
         {NV_CUSPARSE_SPMM_COO_ALG1, NV_CUSPARSE_SPMM_COO_ALG2, NV_CUSPARSE_SPMM_COO_ALG3,
          NV_CUSPARSE_SPMM_COO_ALG4}},
        {{NV_CUSPARSE_SPMV_CSR_ALG1, NV_CUSPARSE_SPMV_CSR_ALG2, -1, -1},
         {NV_CUSPARSE_SPMV_COO_ALG1, NV_CUSPARSE_SPMV_COO_ALG2, -1, -1}},
    };
    /* The other formats have one algorithm, which is their default. */
    if (algorithm <= CSL_ALG_DEFAULT || (format > CSL_COO && algorithm == CSL_ALG1))
        return vectors ? NV_CUSPARSE_SPMV_ALG_DEFAULT : NV_CUSPARSE_SPMM_ALG_DEFAULT;
    return format > CSL_COO ? -1 : numbers[vectors][format == CSL_COO][algorithm - CSL_ALG1];
}

/* Where it runs on tensor cores. cuSPARSE reads the values of padding, and rounds f32 to TF32. */
static bool takes_blocked_ell(const struct csl_task *t) {
    const csl_spmat_fields *f = &t->A->fields;
    return csl_is_half(f->values->type) && t->context->cuda->capability >= 80 &&
           f->indices->type == CSL_I32 && !f->base && f->block_size >= 8 &&
           (f->block_size & (f->block_size - 1)) == 0 &&
           atomic_load(&t->A->entries) == t->A->lengths.values;
}

static bool takes_as_stored(const struct csl_task *t, const struct csl_strategy *s) {
    const csl_spmat *A = t->A;
    const csl_spmat_fields *f = &A->fields;
    if (csl_has_defect(t->context, CSL_DEFECT_ARRAY_ALIGNMENT) && !csl_fields_are_aligned(f))
        return false;
    if (csl_is_stored_by_rows(A, t->op))
        return true;
    if (t->options->repeatable)
        return false;
    int version = t->context->version;
    switch (f->format) {
    case CSL_CSR:
    case CSL_CSC:
        return csl_is_uniform(t) && s->algorithm != CSL_ALG3 &&
               (f->format == CSL_CSR || t->op == CSL_OP_NONE);
    case CSL_COO: return csl_is_uniform(t) && csl_spmat_is(A, CSL_ROWS_GROUPED);
    case CSL_BSR:
        return csl_is_uniform(t) && t->op == CSL_OP_NONE && f->block_size > 1 &&
               f->indices->type == CSL_I32 &&
               (s->as_vectors
                    ? version >= CSL_VERSION(12, 6, 3)
                    : version >= CSL_VERSION(12, 5, 1) && f->block_order == CSL_ROW_MAJOR);
    case CSL_BLOCKED_ELL: return !s->as_vectors && t->op == CSL_OP_NONE && takes_blocked_ell(t);
    default:
        return s->as_vectors && t->op == CSL_OP_NONE && f->slice_size <= f->rows &&
               (csl_is_uniform(t) ||
                !csl_has_defect(t->context, CSL_DEFECT_SLICED_MIXED_PRECISION));
    }
}

static csl_status check_limits(const struct csl_task *t) {
    const csl_spmat_fields *f = &t->A->fields;
    int64_t cells;
    if (f->format <= CSL_BSR && !__builtin_mul_overflow(f->rows, f->cols, &cells) &&
        t->A->lengths.values > cells)
        return CSL_FAIL(CSL_ERR_STRUCTURE, "A has more entries than rows * cols, which cuSPARSE "
                                           "refuses; csl_spmat_canonical sums the repeated ones");
    if (f->indices->type == CSL_I32 && t->A->lengths.values > INT32_MAX - 1024)
        return csl_refuse_defect(t->context, CSL_DEFECT_NEAR_INDEX_LIMIT,
                                 "i32 indices with almost 2^31 entries (use i64)");
    return CSL_OK;
}

static void choose_form(const struct csl_task *t, struct csl_strategy *s) {
    if (takes_as_stored(t, s)) {
        s->form = CSL_AS_STORED;
    } else {
        s->form = CSL_AS_ROWS;
        /* Another format's algorithm means nothing for the copy. */
        if (t->A->fields.format > CSL_CSC && t->options->algorithm && s->algorithm != CSL_ALG2)
            s->algorithm = CSL_ALG_DEFAULT;
    }
    if (s->as_vectors && s->algorithm == CSL_ALG2 && (s->form || t->A->fields.format <= CSL_CSC) &&
        csl_has_defect(t->context, CSL_DEFECT_ALG2_DROPS_BETA))
        s->form = CSL_AS_COO;
}

bool csl_risks_32_rows(const struct csl_task *t, bool is_copy) {
    if (!csl_has_defect(t->context, CSL_DEFECT_SPMV_32_ROWS))
        return false;
    if (is_copy)
        return true; /* its structure has not been looked at */
    if (t->A->fields.indices->type == CSL_I64 && csl_is_stored_by_rows(t->A, t->op))
        return false;
    bool large_tiles = csl_is_uniform(t) && !csl_is_complex(t->c.type);
    return csl_spmat_is(t->A, large_tiles ? CSL_ANY_TILE_OF_32_ROWS : CSL_SMALL_TILE_OF_32_ROWS);
}

/* Only one 32-bit matrix can be made COO in place, and a batch cannot be copied to align it. */
static bool spmv_is_unsound(const struct csl_task *t) {
    const csl_spmat_fields *f = &t->A->fields;
    bool batch = f->batch_count > 1;
    size_t strides = csl_bytes(f->indices->type, f->offsets_stride | f->indices_stride) |
                     csl_bytes(f->values->type, f->values_stride);
    if (!csl_is_aligned(strides) && csl_has_defect(t->context, CSL_DEFECT_ARRAY_ALIGNMENT))
        return true;
    return f->format <= CSL_CSC && (batch || f->indices->type == CSL_I64) &&
           csl_risks_32_rows(t, false);
}

static csl_status multiply_as_matrices(const struct csl_task *t, struct csl_strategy *s) {
    if (t->options->repeatable)
        return CSL_FAIL(CSL_ERR_UNSUPPORTED, "cuSPARSE has no sound and repeatable product of this "
                                             "batch; multiply its matrices one by one");
    *s = (struct csl_strategy){
        .algorithm = CSL_ALG_DEFAULT, .b = CSL_STAGE_TWICE, .c = CSL_STAGE_TWICE};
    choose_form(t, s);
    return CSL_OK;
}

/* Only two of SpMM's algorithms work on such a matrix. */
static bool is_past_limit(const struct csl_task *t) {
    return t->A->lengths.values > CSL_LARGEST_COPY && t->A->fields.format <= CSL_CSC &&
           csl_has_defect(t->context, CSL_DEFECT_PAST_INDEX_LIMIT);
}

static csl_status go_past_limit(const struct csl_task *t, struct csl_strategy *s) {
    if (t->options->repeatable || !csl_is_uniform(t))
        return csl_refuse_defect(t->context, CSL_DEFECT_PAST_INDEX_LIMIT,
                                 "repeatable or mixed-precision products of 2^31 entries or more");
    *s = (struct csl_strategy){.algorithm = CSL_ALG2};
    if (t->c.cols == 1)
        s->b = s->c = CSL_STAGE_TWICE;
    return CSL_OK;
}

static void choose_calls(const struct csl_task *t, struct csl_strategy *s) {
    bool repeatable = t->options->repeatable;
    /* Given one column, cuSPARSE does an SpMV itself, and old releases then ignore its ld. */
    s->as_vectors = t->c.cols == 1 ||
                    (repeatable && csl_has_defect(t->context, CSL_DEFECT_ALG3_NOT_REPEATABLE));
    s->algorithm = t->options->algorithm ? t->options->algorithm : CSL_ALG_DEFAULT;
    if (s->as_vectors != t->vectors)
        s->algorithm = CSL_ALG_DEFAULT;
    if (repeatable)
        s->algorithm = s->as_vectors ? CSL_ALG2 : CSL_ALG3;
    if (!s->as_vectors)
        return;
    if (t->c.type == CSL_I32 && csl_has_defect(t->context, CSL_DEFECT_I32_LAST_ROW))
        s->algorithm = CSL_ALG2;
    if (t->c.cols > 1 || (t->b.row_major && t->b.ld > 1))
        s->b = CSL_STAGE_COLUMN_MAJOR;
    if (t->c.cols > 1 || (t->c.row_major && t->c.ld > 1))
        s->c = CSL_STAGE_COLUMN_MAJOR;
}

csl_status csl_plain_strategy(const struct csl_task *t, struct csl_strategy *s) {
    csl_format format = t->A->fields.format;
    csl_algorithm asked = t->options->algorithm;
    CSL_REQUIRE(csl_nv_algorithm(format, t->vectors, asked) >= 0,
                "options->algorithm is CSL_ALG%d, which %s of %s does not have",
                (int)asked - CSL_ALG_DEFAULT, t->vectors ? "SpMV" : "SpMM",
                csl_format_name(format));
    CSL_REQUIRE(!t->options->repeatable || !asked, "options->repeatable needs CSL_ALG_AUTO");
    *s = (struct csl_strategy){0};
    choose_calls(t, s);
    if (!atomic_load(&t->A->entries)) {
        s->form = CSL_AS_NOTHING;
        s->algorithm = CSL_ALG_DEFAULT;
        s->b = csl_stage_as(t->c.row_major && !s->as_vectors);
        return CSL_OK;
    }
    CSL_TRY(check_limits(t));
    if (is_past_limit(t))
        CSL_TRY(go_past_limit(t, s));
    choose_form(t, s);
    if (s->as_vectors && s->form == CSL_AS_STORED && spmv_is_unsound(t))
        CSL_TRY(multiply_as_matrices(t, s));
    if (!s->as_vectors && !csl_is_uniform(t) && s->algorithm != CSL_ALG3)
        s->algorithm = CSL_ALG_DEFAULT;
    /* Only the plain CSR and COO kernels are sound with B in the other order than C. */
    bool sound = csl_is_uniform(t) && t->b.rows > 1 && s->algorithm != CSL_ALG3 &&
                 (format <= CSL_COO || s->form);
    if (!s->as_vectors && t->b.row_major != t->c.row_major && !sound && !s->b)
        s->b = csl_stage_as(t->c.row_major);
    s->preprocess = t->lasting && asked != CSL_ALG_DEFAULT;
    return CSL_OK;
}

bool csl_may_tune(const struct csl_task *t, const struct csl_strategy *plain) {
    /* A format that was chosen for the product is left as it is. */
    bool specialised = plain->form == CSL_AS_STORED && t->A->fields.format > CSL_CSC && !t->op;
    return t->lasting && !t->options->algorithm && !t->options->repeatable && csl_is_uniform(t) &&
           plain->form != CSL_AS_NOTHING && t->c.batch_count == 1 && !specialised &&
           !is_past_limit(t) && plain->c != CSL_STAGE_TWICE;
}

bool csl_alg3_may_wait(const struct csl_task *t, const struct csl_strategy *s) {
    return t->lasting && !s->as_vectors && s->algorithm == CSL_ALG3 && csl_is_uniform(t) &&
           csl_has_defect(t->context, CSL_DEFECT_ALG3_WAITS);
}

bool csl_is_one_batched_call(const struct csl_task *t, const struct csl_strategy *s) {
    const csl_spmat_fields *f = &t->A->fields;
    return s->form != CSL_AS_NOTHING && !s->as_vectors && csl_is_uniform(t) &&
           s->algorithm != CSL_ALG3 && (s->form == CSL_AS_ROWS || f->format <= CSL_CSC) &&
           !csl_has_defect(t->context, CSL_DEFECT_BATCHED_PADDING) &&
           t->c.batch_count <= UINT16_MAX && f->indices_stride == f->values_stride &&
           (!f->offsets_stride || !csl_has_defect(t->context, CSL_DEFECT_BATCHED_OFFSETS));
}
