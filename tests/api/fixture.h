/* A context with A = [2 0 0; 1 4 0; 1 1 8], x = [1 2 3] and y = [7 7 7], on whichever libraries the
 * environment names: the fakes, the real ones, or the host's. */
#ifndef TESTS_API_FIXTURE_H
#define TESTS_API_FIXTURE_H

#include "support/device.h"

extern csl_context *gpu;
extern csl_spmat *A;
extern csl_dnvec *x, *y;

#define ONE csl_real(1)
#define ZERO csl_real(0)

/* After each test the context must work, y must be as it was, and nothing may have been printed. */
int set_up(void **state);
int tear_down(void **state);

#define F(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
#define RUN_FIXTURES(...)                                                                          \
    int main(void) {                                                                               \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return on_host() || has_gpu() ? cmocka_run_group_tests(tests, NULL, NULL) : SKIPPED;       \
    }

/* These are released after the test. */
void *keep(void *object);
csl_buffer *buffer_of(csl_array array);
csl_dnvec *vector_of(csl_buffer *buffer, int64_t first, int64_t size);
csl_dnvec *output(void); /* of 3 zeros */
csl_stream *new_stream(csl_context *context);
csl_dnmat *zeros(csl_type type, int64_t rows, int64_t cols);

#define ARRAY_OF(type, ...)                                                                        \
    CSL_ARRAY(((const type[]){__VA_ARGS__}), sizeof((const type[]){__VA_ARGS__}) / sizeof(type))
#define INTS(...) buffer_of(ARRAY_OF(int, __VA_ARGS__))
#define LONGS(...) buffer_of(ARRAY_OF(int64_t, __VA_ARGS__))
#define DOUBLES(...) buffer_of(ARRAY_OF(double, __VA_ARGS__))

#endif
