/* Each kernel is compiled when it is first needed, once for a CUDA context. */
#include "api/core/ptx.h"
#include "api/fixture.h"
#include "fakes/fake_cuda.h"

#include <stdio.h>
#include <stdlib.h>

static long loads_for_an_spmv(void) {
    long before = fake.modules_loaded;
    csl_context *context;
    csl_dnvec *result;
    assert_ok(csl_context_create(NULL, &context));
    assert_ok(csl_dnvec_zeros(keep(context), CSL_F64, 3, &result));
    assert_ok(csl_spmv(context, ONE, A, x, ZERO, keep(result), NULL));
    return fake.modules_loaded - before;
}

TEST(contexts_share_what_is_loaded_until_a_reset) {
    assert_int_equal(loads_for_an_spmv(), 1);
    assert_int_equal(loads_for_an_spmv(), 0);
    fake.resets++;
    assert_int_equal(loads_for_an_spmv(), 2);
}

static int lack_a_compiler(const char *name) {
    return strcmp(name, "cuModuleLoadData") == 0 ? 221 : 0;
}

TEST(a_driver_that_cannot_compile_fails_when_a_context_is_made) {
    csl_context *context;
    fake.resets++;
    fake.hook = lack_a_compiler;
    csl_status status = csl_context_create(NULL, &context);
    fake.hook = NULL;
    assert_refused(status, CSL_ERR_NVIDIA, "install its libnvidia-ptxjitcompiler");
}

TEST(the_packed_ptx_is_the_committed_text) {
    char *all = NULL;
    size_t size = 0;
    FILE *file = fopen(getenv("MODULES_PTX"), "re");
    assert_non_null(file);
    ssize_t length = getdelim(&all, &size, '\0', file);
    fclose(file);
    for (char *place = all; (place = strstr(place, "VARIANT"));)
        memset(memset(place, ' ', strlen("VARIANT")), '1', 2);
    const char *next = strstr(all, ".version");
    size_t total = 0;
    for (int kernel = 0; kernel < CSL_KERNEL_COUNT; kernel++) {
        char *ptx = csl_kernel_ptx((enum csl_kernel)kernel, 11);
        assert_contains(ptx, csl_kernel_name((enum csl_kernel)kernel));
        assert_non_null(memmem(all, (size_t)length, ptx, strlen(ptx)));
        total += strlen(ptx);
        free(ptx);
    }
    assert_int_equal(total, strlen(next));
    free(all);
}

RUN_FIXTURES(F(contexts_share_what_is_loaded_until_a_reset),
             F(a_driver_that_cannot_compile_fails_when_a_context_is_made),
             F(the_packed_ptx_is_the_committed_text))
