/* 100,000 rounds of create, run and release leave host and device memory flat. */
#include "gpu/driver.h"
#include "gpu/large.h"
#include "support/heap.h"

enum { ROUNDS = 100000, WARM_UP = 2000, ROUNDS_FOR_EACH_CONTEXT = 500 };

static void one_round(csl_context *context, const csl_spmat_fields *fields, int round) {
    csl_spmat *A;
    csl_dnvec *x;
    csl_dnvec *y;
    csl_plan *plan;
    MUST(csl_spmat_create(context, fields, &A));
    MUST(csl_dnvec_zeros(context, CSL_F64, fields->cols, &x));
    MUST(csl_dnvec_zeros(context, CSL_F64, fields->rows, &y));
    if (round % 50 == 0) {
        MUST(csl_spsv_plan(context, A, x, y, NULL, &plan));
        MUST(csl_spsv_run(plan, csl_real(1), NULL, NULL));
    } else {
        const csl_product_options options = {round % 50 == 1 ? CSL_OP_TRANSPOSE : CSL_OP_NONE,
                                             .algorithm =
                                                 round % 10 == 1 ? CSL_ALG_AUTO : CSL_ALG1};
        MUST(csl_spmv_plan(context, A, x, y, &options, &plan));
        MUST(csl_spmv_run(plan, csl_real(1), NULL, csl_real(0), NULL));
    }
    void *objects[] = {A, x, y, plan};
    for (size_t i = 0; i < COUNT(objects); i++)
        csl_release(objects[(i + (size_t)round) % COUNT(objects)]);
}

SWEEP(memory_stays_flat, 1) {
    const csl_spmat_fields fields =
        csl_spmat_get(put_csr(random_csr(CSL_F64, BAND, 64, 64, 3), CSL_F64, CSL_I32));
    long host = 0;
    size_t device = 0;
    for (int round = -WARM_UP; round < ROUNDS;) {
        if (round == 0) {
            host = heap_bytes();
            device = free_device_memory();
        }
        csl_context *context;
        MUST(csl_context_create(NULL, &context));
        for (int i = 0; i < ROUNDS_FOR_EACH_CONTEXT; i++, round++)
            one_round(context, &fields, i);
        csl_release(context);
    }
    long host_growth = heap_bytes() - host;
    long device_growth = (long)(device - free_device_memory());
    printf("over %d rounds the heap grew by %ld bytes, and device memory by %ld\n", ROUNDS,
           host_growth, device_growth);
    /* A leak of one byte a round would pass neither. */
    EXPECT(host_growth < ROUNDS && device_growth < ROUNDS);
}

GPU_TESTS(T(memory_stays_flat))
