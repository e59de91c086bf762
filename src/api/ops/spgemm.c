/* SpGEMM, and what to do when it runs out of resources. */
#include "api/core/launch.h"
#include "api/core/room.h"
#include "api/core/scalar.h"
#include "api/prepare/sparse.h"
#include "api/prepare/unfilled.h"

#include <csl/product.h>

#define AUTO_FIELDS __attribute__((cleanup(csl_fields_release))) csl_spmat_fields

/* The share of the intermediate products that ALG3 holds at once. */
#define CHUNK_FRACTION 0.05F

struct job {
    csl_context *context;
    const csl_spmat_fields *b;
    const void *alpha, *beta;
};

/* Fills *c, which is zero, with the product of narrow sorted CSR matrices. */
static csl_status multiply(const struct job *job, const csl_spmat_fields *a, int algorithm,
                           csl_spmat_fields *c) {
    csl_context *context = job->context;
    csl_library *library = context->library;
    csl_type type = a->values->type;
    *c = (csl_spmat_fields){.rows = a->rows, .cols = job->b->cols};
    if (!a->nnz || !job->b->nnz)
        return csl_allocate_counted(context, c, type);
    CSL_AUTO_DESCRIPTOR left = {0};
    CSL_AUTO_DESCRIPTOR right = {0};
    CSL_AUTO_DESCRIPTOR result = {0};
    CSL_AUTO_DESCRIPTOR state = {0};
    CSL_AUTO csl_buffer *estimation = NULL;
    CSL_AUTO csl_buffer *computation = NULL;
    CSL_TRY(csl_fields_describe(library, a, &left));
    CSL_TRY(csl_fields_describe(library, job->b, &right));
    CSL_TRY(csl_describe_unfilled(context, c, type, &result));
    CSL_TRY(CSL_CALL(library, cusparseSpGEMM_createDescr,
                     CSL_INTO(&state, library, cusparseSpGEMM_destroyDescr)));

#define ARGUMENTS                                                                                  \
    NV_CUSPARSE_OPERATION_NON_TRANSPOSE, NV_CUSPARSE_OPERATION_NON_TRANSPOSE, job->alpha,          \
        left.raw, right.raw, job->beta, result.raw, csl_nv_type(type), algorithm, state.raw
    size_t bytes = 0;
    CSL_TRY(CSL_SPARSE_WITH_ROOM(context, cusparseSpGEMM_workEstimation, ARGUMENTS, &bytes, NULL));
    CSL_TRY(csl_allocate_bytes(context, bytes, &estimation));
    CSL_TRY(CSL_SPARSE_WITH_ROOM(context, cusparseSpGEMM_workEstimation, ARGUMENTS, &bytes,
                                 csl_pointer(estimation)));
    bytes = 0;
    if (algorithm >= NV_CUSPARSE_SPGEMM_ALG2) {
        CSL_AUTO csl_buffer *sizing = NULL;
        size_t sizing_bytes = 0;
        CSL_TRY(CSL_SPARSE_WITH_ROOM(context, cusparseSpGEMM_estimateMemory, ARGUMENTS,
                                     CHUNK_FRACTION, &sizing_bytes, NULL, NULL));
        CSL_TRY(csl_allocate_bytes(context, sizing_bytes, &sizing));
        CSL_TRY(CSL_SPARSE_WITH_ROOM(context, cusparseSpGEMM_estimateMemory, ARGUMENTS,
                                     CHUNK_FRACTION, &sizing_bytes, csl_pointer(sizing), &bytes));
    } else {
        CSL_TRY(CSL_SPARSE_WITH_ROOM(context, cusparseSpGEMM_compute, ARGUMENTS, &bytes, NULL));
    }
    CSL_TRY(csl_allocate_bytes(context, bytes, &computation));
    CSL_TRY(CSL_SPARSE_WITH_ROOM(context, cusparseSpGEMM_compute, ARGUMENTS, &bytes,
                                 csl_pointer(computation)));
    CSL_TRY(csl_allocate_unfilled(context, c, type, &result));
    return c->nnz ? CSL_SPARSE_WITH_ROOM(context, cusparseSpGEMM_copy, ARGUMENTS) : CSL_OK;
#undef ARGUMENTS
}

static bool ran_short(csl_status status) {
    return status == CSL_ERR_NO_DEVICE_MEMORY ||
           (status == CSL_ERR_NVIDIA &&
            csl_last_nvidia_code() == NV_CUSPARSE_STATUS_INSUFFICIENT_RESOURCES);
}

/* Copies rows from `from`, whose entries there start at first_entry, to the end of *to. */
static csl_status append_rows(csl_context *context, const csl_spmat_fields *from, int64_t first_row,
                              int64_t rows, int64_t first_entry, int64_t entries,
                              csl_spmat_fields *to) {
    CSL_TRY(CSL_LAUNCH(context, convert_indices, .to = csl_indices(to->offsets, to->rows),
                       .from = csl_indices(from->offsets, first_row), .count = rows + 1,
                       .add = to->nnz - first_entry));
    CSL_TRY(CSL_LAUNCH(context, convert_indices, .to = csl_indices(to->indices, to->nnz),
                       .from = csl_indices(from->indices, first_entry), .count = entries,
                       .add = 0));
    CSL_TRY(CSL_LAUNCH(context, gather, .to = csl_address(to->values, to->nnz),
                       .from = csl_address(from->values, first_entry), .count = entries,
                       .size = (k_int)csl_type_size(to->values->type)));
    to->rows += rows;
    to->nnz += entries;
    return CSL_OK;
}

/* Makes *to a matrix with no rows yet, and room for these. */
static csl_status make_room(csl_context *context, const csl_spmat_fields *like, int64_t rows,
                            int64_t entries, csl_spmat_fields *to) {
    if (entries >= INT32_MAX)
        return CSL_FAIL(CSL_ERR_UNSUPPORTED, "the product has 2^31 entries or more");
    *to = (csl_spmat_fields){.cols = like->cols};
    CSL_TRY(csl_allocate(context, CSL_I32, rows + 1, &to->offsets));
    CSL_TRY(csl_allocate(context, CSL_I32, entries, &to->indices));
    return csl_allocate(context, like->values->type, entries, &to->values);
}

static csl_status multiply_somehow(const struct job *job, const csl_spmat_fields *a,
                                   csl_spmat_fields *c);

/* The recursion halves A's rows, so it is at most 31 deep. */
static csl_status multiply_halves(const struct job *job, const csl_spmat_fields *a,
                                  csl_spmat_fields *c) {
    csl_context *context = job->context;
    int64_t row_cuts[] = {0, a->rows / 2, a->rows};
    int64_t entry_cuts[] = {0, 0, a->nnz};
    CSL_TRY(csl_read_index(context, a->offsets, row_cuts[1], &entry_cuts[1]));
    AUTO_FIELDS top = {0};
    AUTO_FIELDS bottom = {0};
    for (size_t i = 0; i < 2; i++) {
        AUTO_FIELDS half = {0};
        int64_t rows = row_cuts[i + 1] - row_cuts[i];
        int64_t entries = entry_cuts[i + 1] - entry_cuts[i];
        CSL_TRY(make_room(context, a, rows, entries, &half));
        CSL_TRY(append_rows(context, a, row_cuts[i], rows, entry_cuts[i], entries, &half));
        CSL_TRY(multiply_somehow(job, &half, i ? &bottom : &top));
    }
    CSL_TRY(make_room(context, &top, a->rows, top.nnz + bottom.nnz, c));
    CSL_TRY(append_rows(context, &top, 0, top.rows, 0, top.nnz, c));
    return append_rows(context, &bottom, 0, bottom.rows, 0, bottom.nnz, c);
}

static csl_status multiply_somehow(const struct job *job, const csl_spmat_fields *a,
                                   csl_spmat_fields *c) {
    static const int algorithms[] = {NV_CUSPARSE_SPGEMM_DEFAULT, NV_CUSPARSE_SPGEMM_ALG2,
                                     NV_CUSPARSE_SPGEMM_ALG3};
    bool has_lean =
        csl_function_or_null(job->context->library, CSL_ID_cusparseSpGEMM_estimateMemory);
    csl_status status = CSL_OK;
    for (size_t i = 0; i < (has_lean ? CSL_COUNT(algorithms) : 1); i++) {
        status = multiply(job, a, algorithms[i], c);
        /* The lean algorithms also give up with an internal error. */
        if (!ran_short(status) && (!i || status != CSL_ERR_NVIDIA))
            return status;
        csl_fields_release(c);
    }
    return a->rows > 1 ? multiply_halves(job, a, c) : status;
}

static csl_status check(csl_context *context, csl_spmat *A, csl_spmat *B,
                        const csl_product_options *options) {
    CSL_REQUIRE_ENUM(options->op_a, CSL_OP_CONJUGATE_TRANSPOSE);
    CSL_REQUIRE_ENUM(options->op_b, CSL_OP_CONJUGATE_TRANSPOSE);
    CSL_REQUIRE_ENUM(options->algorithm, CSL_ALG3);
    CSL_TRY(csl_check_single(context, A, "A"));
    CSL_TRY(csl_check_single(context, B, "B"));
    CSL_REQUIRE(csl_is_standard(csl_spmat_type(A)), "A is %s, but must be f32, f64, c32 or c64",
                csl_type_name(csl_spmat_type(A)));
    CSL_TRY(csl_require_type("B", csl_spmat_type(B), csl_spmat_type(A)));
    int64_t cols = csl_op_cols(&A->fields, options->op_a);
    int64_t rows = csl_op_rows(&B->fields, options->op_b);
    CSL_REQUIRE(cols == rows, "op(A) has %" PRId64 " columns, but op(B) has %" PRId64 " rows", cols,
                rows);
    csl_function needed;
    if (options->algorithm > CSL_ALG1)
        return csl_library_resolve(context->library, CSL_ID_cusparseSpGEMM_estimateMemory, 0,
                                   &needed);
    return CSL_OK;
}

csl_status csl_spgemm(csl_context *context, csl_scalar alpha, csl_spmat *A, csl_spmat *B,
                      const csl_product_options *options, csl_spmat **C) {
    CSL_CLEAR_OUTPUT(C);
    CSL_DEFAULT_OPTIONS(options);
    CSL_ENTER(context, CSL_WAITS);
    CSL_TRY(check(context, A, B, options));
    struct csl_scalars scalars;
    CSL_TRY(csl_scalars_of(context, &scalars, alpha, csl_real(0), csl_spmat_type(A),
                           (struct csl_extent){0}));
    CSL_TRY(csl_scalars_fetch(context, &scalars));
    CSL_AUTO_SPARSE a = {0};
    CSL_AUTO_SPARSE b = {0};
    CSL_AUTO_SPARSE c = {0};
    CSL_TRY(csl_sparse_summed(context, A, options->op_a, CSL_NEEDS_NARROW, &a));
    CSL_TRY(csl_sparse_summed(context, B, options->op_b, CSL_NEEDS_NARROW, &b));
    const struct job job = {context, &b.fields, scalars.at[0], scalars.at[1]};
    /* The default is ALG1, which has no number of its own before cuSPARSE 12. */
    int forced = NV_CUSPARSE_SPGEMM_DEFAULT;
    if (options->algorithm > CSL_ALG1)
        forced = options->algorithm == CSL_ALG2 ? NV_CUSPARSE_SPGEMM_ALG2 : NV_CUSPARSE_SPGEMM_ALG3;
    CSL_TRY(options->algorithm ? multiply(&job, &a.fields, forced, &c.fields)
                               : multiply_somehow(&job, &a.fields, &c.fields));
    return csl_sparse_publish(context, &c, CSL_CSR, &A->fields, C);
}
