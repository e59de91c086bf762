/* y = A x on the GPU where there is one, and elsewhere on the CPU, from the same code. */
#include <csl/csl.h>
#include <stdio.h>

int main(void) {
    const int offsets[] = {0, 1, 3, 6};
    const int columns[] = {0, 0, 1, 0, 1, 2};
    const double values[] = {2, 1, 4, 1, 1, 8};
    double v[] = {1, 2, 3};

    csl_context *context = NULL;
    csl_spmat *A = NULL;
    csl_dnvec *x = NULL;
    csl_dnvec *y = NULL;
    bool failed = csl_context_create(&(csl_context_options){.device = CSL_DEVICE_ANY}, &context) ||
                  csl_csr_from_host(context, 3, 3, CSL_ARRAY(offsets, 4), CSL_ARRAY(columns, 6),
                                    CSL_ARRAY(values, 6), &A) ||
                  csl_dnvec_from_host(context, CSL_ARRAY(v, 3), &x) ||
                  csl_dnvec_zeros(context, CSL_F64, 3, &y) ||
                  csl_spmv(context, csl_real(1), A, x, csl_real(0), y, NULL) ||
                  csl_dnvec_to_host(context, y, CSL_ARRAY(v, 3));
    bool right = !failed && v[0] == 2 && v[1] == 9 && v[2] == 27;
    char library[256];
    const char *why_not_gpu = csl_context_why_not_gpu(context, NULL);
    if (failed)
        fprintf(stderr, "%s\n", csl_last_error());
    else
        printf("A x = [%g %g %g], which is %s\n", v[0], v[1], v[2], right ? "right" : "WRONG");
    if (why_not_gpu)
        printf("Computed on the CPU, since %s\n", why_not_gpu);
    else if (context)
        printf("Computed on GPU %d, with %s\n", csl_context_device(context),
               csl_describe(csl_context_library(context), library, sizeof library));
    csl_release(A);
    csl_release(x);
    csl_release(y);
    csl_release(context);
    return !right;
}
