/* A failure at each allocation and each NVIDIA call in turn gives an error and leaks nothing. */
#include "api/fixture.h"
#include "api/releases.h"
#include "support/failing_malloc.h"

enum { SIZE = 32 }; /* rows that take the workarounds for tiles */

struct world {
    csl_context *context;
    csl_stream *stream;
    csl_spmat *matrix, *made[8];
    csl_dnvec *in, *out, *diagonal;
    csl_dnmat *left, *right, *square;
    csl_buffer *indices;
    csl_spvec *sparse;
    csl_plan *plans[6];
    csl_blas *blas;
};

/* A diagonal matrix, from triplets in reverse with one repeated. */
static bool make_operands(struct world *w, csl_library *library) {
    int at[SIZE + 1] = {0};
    double values[SIZE + 1];
    for (int i = 0; i <= SIZE; i++) {
        at[i] = (2 * SIZE - 1 - i) % SIZE;
        values[i] = 1;
    }
    return csl_context_create(&(csl_context_options){.library = library}, &w->context) ||
           csl_stream_create(csl_context_cuda(w->context), &w->stream) ||
           csl_context_set_stream(w->context, w->stream) ||
           csl_csr_from_triplets(w->context, SIZE, SIZE, CSL_ARRAY(at, SIZE + 1),
                                 CSL_ARRAY(at, SIZE + 1), CSL_ARRAY(values, SIZE + 1),
                                 &w->matrix) ||
           csl_buffer_upload(w->context, csl_spmat_values(w->matrix), CSL_ARRAY(values, SIZE)) ||
           csl_dnvec_from_host(w->context, CSL_ARRAY(values, SIZE), &w->in) ||
           csl_dnvec_zeros(w->context, CSL_F64, SIZE, &w->out) ||
           csl_dnmat_zeros(w->context, CSL_F64, SIZE, 2, CSL_ROW_MAJOR, &w->left) ||
           csl_dnmat_zeros(w->context, CSL_F64, SIZE, 2, CSL_COLUMN_MAJOR, &w->right) ||
           csl_dnmat_zeros(w->context, CSL_F64, SIZE, SIZE, CSL_ROW_MAJOR, &w->square);
}

static bool use_plans(struct world *w) {
    const csl_product_options transposed = {CSL_OP_TRANSPOSE};
    csl_context *c = w->context;
    csl_plan **p = w->plans;
    return csl_spmv_plan(c, w->matrix, w->in, w->out, &transposed, &p[0]) ||
           csl_spmm_plan(c, w->matrix, w->left, w->right, &transposed, &p[1]) ||
           csl_spsv_plan(c, w->matrix, w->in, w->out, NULL, &p[2]) ||
           csl_spsm_plan(c, w->matrix, w->left, w->right, NULL, &p[3]) ||
           csl_sddmm_plan(c, w->left, w->right, w->matrix,
                          &(csl_product_options){.op_b = CSL_OP_TRANSPOSE}, &p[4]) ||
           csl_spmm_op_plan(c, w->matrix, w->left, w->right, NULL, &p[5]) ||
           csl_spmv_run(p[0], ONE, NULL, ZERO, NULL) || csl_spmm_run(p[1], ONE, NULL, ZERO, NULL) ||
           csl_sddmm_run(p[4], ONE, NULL, NULL, ZERO) || csl_spsv_run(p[2], ONE, NULL, NULL) ||
           csl_spsm_run(p[3], ONE, NULL, NULL) || csl_spmm_op_run(p[5], NULL) ||
           csl_context_synchronize(c);
}

static bool make_matrices(struct world *w) {
    csl_context *c = w->context;
    return csl_spmat_convert(c, w->matrix, CSL_COO, &w->made[0]) ||
           csl_spmat_transpose(c, w->matrix, CSL_OP_TRANSPOSE, &w->made[1]) ||
           csl_spgemm(c, ONE, w->matrix, w->matrix, NULL, &w->made[2]) ||
           csl_ic0(c, w->matrix, &w->made[3]) || csl_ilu0(c, w->matrix, &w->made[4]) ||
           csl_spmat_to_dense(c, w->matrix, w->square) ||
           csl_spmat_from_dense(c, w->square, CSL_CSC, &w->made[5]) ||
           csl_spmat_diagonal(c, w->matrix, &w->diagonal);
}

static bool use_vectors(struct world *w) {
    csl_context *c = w->context;
    csl_scalar result = ZERO;
    csl_spmat_fields f = csl_spmat_get(w->matrix);
    return csl_spmv(c, csl_on_device(f.values), w->matrix, w->in, ZERO, w->out, NULL) ||
           csl_spvec_create(c, SIZE, SIZE, f.indices, f.values, 0, &w->sparse) ||
           csl_spvec_axpby(c, ONE, w->sparse, ONE, w->out) ||
           csl_spvec_rot(c, ONE, ONE, w->sparse, w->out) ||
           csl_spvec_dot(c, CSL_OP_NONE, w->sparse, w->out, &result) ||
           csl_blas_create(c, NULL, &w->blas) ||
           csl_blas_axpy(w->blas, csl_on_device(f.values), w->in, w->out, NULL) ||
           csl_blas_nrm2(w->blas, w->in, &result, NULL) ||
           csl_blas_gemm(w->blas, CSL_OP_NONE, CSL_OP_NONE, ONE, w->square, w->left, ZERO,
                         w->right);
}

/* What only an old release does: its solves, and a long dot product. */
static bool use_workarounds(struct world *w) {
    enum { LONG = 40000 };
    csl_context *c = w->context;
    csl_scalar result = ZERO;
    return csl_spsm_plan(c, w->matrix, w->left, w->right, NULL, &w->plans[0]) ||
           csl_spsm_run(w->plans[0], ONE, NULL, NULL) ||
           csl_buffer_create(c, CSL_I32, LONG, &w->indices) ||
           csl_dnvec_zeros(c, CSL_F64, LONG, &w->diagonal) ||
           csl_spvec_create(c, LONG, LONG, w->indices, csl_dnvec_values(w->diagonal), 0,
                            &w->sparse) ||
           csl_spvec_dot(c, CSL_OP_NONE, w->sparse, w->diagonal, &result);
}

static void release_all(const struct world *w) {
    void *objects[sizeof *w / sizeof(void *)];
    memcpy((void *)objects, w, sizeof *w);
    for (size_t i = 0; i < COUNT(objects); i++)
        csl_release(objects[i]);
}

/* True if it failed. */
static bool do_everything(csl_library *old_release) {
    struct world w = {0};
    struct world old = {0};
    fake.resets++; /* so that its kernels are loaded anew, and go with it */
    bool failed = make_operands(&w, NULL) || use_plans(&w) || make_matrices(&w) ||
                  use_vectors(&w) || make_operands(&old, old_release) || use_workarounds(&old);
    release_all(&w);
    release_all(&old);
    assert_int_equal(fake_context_depth(), 0);
    return failed;
}

TEST(each_host_allocation_fails_in_turn) {
    csl_library *old = keep(fake_release(CSL_VERSION(11, 7, 5)));
    assert_false(do_everything(old));
    long host = live_allocations();
    long device = fake.live;
    long number = 0;
    do {
        fail_allocation(++number);
        bool failed = do_everything(old);
        assert_int_equal(failed, allocation_failed());
        assert_true(!allocation_failed() || csl_last_status() == CSL_ERR_NO_MEMORY);
        assert_int_equal(live_allocations(), host);
        assert_int_equal(fake.live, device);
    } while (allocation_failed());
    fail_allocation(0);
    assert_true(number > 100);
}

TEST(each_nvidia_call_fails_in_turn) {
    csl_library *old = keep(fake_release(CSL_VERSION(11, 7, 5)));
    assert_false(do_everything(old));
    long host = live_allocations();
    long device = fake.live;
    long number = 0;
    do {
        fake.failed_call = NULL;
        fake.failing_call = fake.calls + ++number;
        bool failed = do_everything(old);
        /* A plan or SpGEMM that is short of memory goes on in a leaner way. */
        if (fake.failed_call && strcmp(fake.failed_call, "cuMemAlloc_v2") == 0)
            assert_true(!failed || csl_last_status() == CSL_ERR_NO_DEVICE_MEMORY);
        else if (fake.failed_call && (!failed || !strstr(csl_last_error(), fake.failed_call)))
            FAIL("%s failed unnoticed: %s", fake.failed_call, csl_last_error());
        assert_int_equal(live_allocations(), host);
        assert_int_equal(fake.live, device);
    } while (fake.failed_call);
    fake.failing_call = 0;
    assert_in_range(number, 300, 9999);
}

static int shortages;

static int run_out_of_memory(const char *name) {
    return strcmp(name, "cuMemAlloc_v2") == 0 && shortages-- > 0 ? 2 : 0;
}

TEST(a_plan_short_of_memory_does_without_its_copy) {
    csl_plan *plan;
    char text[256];
    shortages = 1;
    fake.hook = run_out_of_memory;
    csl_status status =
        csl_spmv_plan(gpu, A, x, y, &(csl_product_options){CSL_OP_TRANSPOSE}, &plan);
    fake.hook = NULL;
    assert_ok(status);
    assert_null(strstr(csl_describe(keep(plan), text, sizeof text), "CSR copy"));
}

static int tried[8];
static size_t tries;
static size_t failures_wanted;

static int lack_resources(const char *name) {
    if (strcmp(name, "cusparseSpGEMM_compute") != 0 || tries == failures_wanted)
        return 0;
    tried[tries++] = fake.spgemm_algorithm;
    return 11;
}

TEST(spgemm_goes_on_with_leaner_algorithms_and_then_with_halves) {
    csl_spmat *C;
    failures_wanted = 4;
    fake.hook = lack_resources;
    csl_status status = csl_spgemm(gpu, ONE, A, A, NULL, &C);
    fake.hook = NULL;
    assert_ok(status);
    assert_memory_equal(tried, ((int[]){0, 4, 5, 0}), 4 * sizeof(int));
    assert_int_equal(csl_spmat_get(keep(C)).rows, 3);
}

RUN_FIXTURES(F(each_host_allocation_fails_in_turn), F(each_nvidia_call_fails_in_turn),
             F(a_plan_short_of_memory_does_without_its_copy),
             F(spgemm_goes_on_with_leaner_algorithms_and_then_with_halves))
