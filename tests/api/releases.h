/* The fake as other cuSPARSE releases. */
#ifndef TESTS_API_RELEASES_H
#define TESTS_API_RELEASES_H

#include "fakes/fake_cuda.h"
#include "support/testing.h"

/* A new table of the same fake, which gave this version when it was opened. */
static inline csl_library *fake_release(int version) {
    int usual = fake.cusparse_version;
    csl_library *library;
    fake.cusparse_version = version;
    csl_status status = csl_library_open(csl_cusparse(), NULL, &library);
    fake.cusparse_version = usual;
    assert_ok(status);
    return library;
}

#endif
