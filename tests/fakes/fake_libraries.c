/* cuSPARSE and cuBLAS are the host device's, behind a chance to fail. They queue their work on the
 * fake's streams. */
#include "fake_cuda.h"
#include "host/descriptors.h"
#include <stdlib.h>
#include <string.h>

enum { INTERNAL_ERROR = 7 };

#define HIDDEN __attribute__((visibility("hidden")))

HIDDEN int csl_host_queue(void *stream, void (*run)(const void *job), const void *job,
                          size_t size) {
    return fake_queue(stream, run, job, size);
}

HIDDEN void csl_host_wait(void *stream) {
    fake_drain(stream);
}

HIDDEN void csl_host_for(int count, void (*task)(void *job, int index), void *job) {
    while (count--)
        task(job, count);
}

csl_function fake_host_function(unsigned id) {
    static const struct csl_provided *const lists[] = {CSL_HOST_CUSPARSE_LISTS, csl_host_blas};
    id = id == CSL_ID_cusparseCreateCsc ? CSL_ID_cusparseCreateCsr : id;
    for (size_t i = 0; i < sizeof lists / sizeof(void *); i++)
        for (const struct csl_provided *entry = lists[i]; entry->id; entry++)
            if (entry->id == id)
                return entry->function;
    return (csl_function)csl_host_succeed;
}

/* What clean-up depends on never fails: nothing could be done about it. */
static int before(const char *name) {
    if (strcasestr(name, "destroy")) {
        fake.live--;
        fake.stalls += strstr(name, "cublas") || strstr(name, "Csric02");
        return 0;
    }
    fake.cublas_moves += strcmp(name, "cublasSetStream_v2") == 0;
    if (strstr(name, "SetStream") || strstr(name, "SetPointerMode"))
        return 0;
    int failure = fake_step(name, INTERNAL_ERROR);
    fake.live += !failure && strcasestr(name, "create");
    return failure;
}

/* Every argument that the host reads is passed as a word. */
#define WORDS(w)                                                                                   \
    w a0, w a1, w a2, w a3, w a4, w a5, w a6, w a7, w a8, w a9, w a10, w a11, w a12, w a13, w a14, \
        w a15, w a16, w a17, w a18, w a19
#define NV_FUNCTION(name, ...)                                                                     \
    __attribute__((weak)) int name(WORDS(uintptr_t)) {                                             \
        int failure = before(#name);                                                               \
        return failure ? failure                                                                   \
                       : ((int (*)(WORDS(uintptr_t)))fake_host_function(CSL_ID_##name))(WORDS());  \
    }
#include "abi/cublas.def"
#include "abi/cusparse.def"
