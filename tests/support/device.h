/* Where the tests of the safe API run. */
#ifndef TESTS_DEVICE_H
#define TESTS_DEVICE_H

#include "support/testing.h"

/* CSL_TEST_HOST is "own" for the host device as it is, "parallel" for that with a parallel-for, or
 * a cuSPARSE release for it to pose as. */
bool on_host(void);

/* Whether the libraries are the fakes, with FAKE_LAZY. */
bool on_fakes(void);

/* A context there, or else on the first GPU. The stream may be NULL. */
csl_status create_context(csl_stream *stream, csl_context **context);

#endif
