/* What only a GPU has is refused on the host. */
#include "api/fixture.h"

#define NEEDS_GPU(call, what) assert_refused(call, CSL_ERR_UNSUPPORTED, "host device has no " what)
#define GIVES_NULL(call, what) NEEDS_GPU((call) ? CSL_OK : csl_last_status(), what)

TEST(nvidia_s_handles_are_not_lent) {
    void *raw;
    csl_blas *blas;
    csl_spvec *sparse;
    assert_ok(csl_blas_create(gpu, NULL, &blas));
    assert_ok(csl_spvec_create(gpu, 3, 1, INTS(0), DOUBLES(1), 0, &sparse));
    GIVES_NULL(csl_context_raw(gpu), "cuSPARSE handle");
    GIVES_NULL(csl_blas_raw(keep(blas)), "cuBLAS handle");
    GIVES_NULL(csl_cuda_raw(csl_context_cuda(gpu)), "CUcontext");
    NEEDS_GPU(csl_context_give_up(gpu, &raw), "cuSPARSE handle");
    NEEDS_GPU(csl_context_bind(gpu), "CUcontext");
    NEEDS_GPU(csl_spmat_raw(A, &raw), "cuSPARSE descriptors");
    NEEDS_GPU(csl_dnvec_raw(x, &raw), "cuSPARSE descriptors");
    NEEDS_GPU(csl_dnmat_raw(zeros(CSL_F32, 1, 1), &raw), "cuSPARSE descriptors");
    NEEDS_GPU(csl_spvec_raw(keep(sparse), &raw), "cuSPARSE descriptors");
    assert_refused(csl_context_unbind(gpu), CSL_ERR_ARGUMENT, "not bound");
    assert_null(csl_context_library(gpu));
    assert_null(csl_stream_raw(new_stream(gpu)));
}

TEST(nvidia_s_handles_are_not_taken) {
    int handle = 0;
    csl_context *context;
    csl_stream *stream;
    csl_blas *blas;
    NEEDS_GPU(csl_context_adopt(&handle, &(csl_context_options){CSL_DEVICE_HOST}, &context),
              "cuSPARSE handle");
    NEEDS_GPU(csl_blas_adopt(gpu, NULL, &handle, &blas), "cuBLAS handle");
    NEEDS_GPU(csl_stream_borrow(csl_context_cuda(gpu), &handle, &stream), "CUDA streams or graphs");
}

TEST(custom_operators_are_refused) {
    csl_plan *plan;
    csl_dnmat *B = zeros(CSL_F64, 3, 2);
    csl_dnmat *C = zeros(CSL_F64, 3, 2);
    NEEDS_GPU(csl_spmm_op_plan(gpu, A, B, C, NULL, &plan), "custom operators");
    NEEDS_GPU(csl_spmm_op_adopt(gpu, &plan, A, B, C, 0, &plan), "custom operators");
}

TEST(objects_say_that_they_are_on_the_host) {
    csl_plan *plans[2];
    csl_blas *blas;
    assert_ok(
        csl_blas_create(gpu, NULL, &blas) || csl_spmv_plan(gpu, A, x, y, NULL, &plans[0]) ||
        csl_spmv_plan(gpu, A, x, y, &(csl_product_options){.algorithm = CSL_ALG2}, &plans[1]));
    const void *objects[] = {keep(blas),      keep(plans[0]),        keep(plans[1]),
                             new_stream(gpu), csl_context_cuda(gpu), csl_dnvec_values(x)};
    for (size_t i = 0; i < COUNT(objects); i++) {
        char text[200];
        assert_contains(csl_describe(objects[i], text, sizeof text), "the host");
    }
}

RUN_FIXTURES(F(nvidia_s_handles_are_not_lent), F(nvidia_s_handles_are_not_taken),
             F(custom_operators_are_refused), F(objects_say_that_they_are_on_the_host))
