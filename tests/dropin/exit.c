/* Returns from main while a thread is calling cuSPARSE through the drop-in, and one through the
 * safe API. Each must be turned away before the library is destroyed. */
#include <csl/csl.h>
#include <cusparse.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_t threads[2];
static cusparseHandle_t handle;
static csl_context *context;

static void *call_dropin(void *unused) {
    cudaStream_t stream;
    while (cusparseGetStream(handle, &stream) == CUSPARSE_STATUS_SUCCESS) {
    }
    return unused;
}

static void *call_safe_api(void *unused) {
    csl_pointer_mode mode;
    while (csl_context_pointer_mode(context, &mode) == CSL_OK) {
    }
    puts(csl_last_error());
    return unused;
}

/* It runs after the library's own handlers, as the driver's do. */
static void join(void) {
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    printf("destroyed: %d\n", cusparseDestroy(handle));
}

int main(void) {
    if (atexit(join) || cusparseCreate(&handle) || csl_context_create(NULL, &context) ||
        !csl_context_raw(context))
        _exit(1);
    pthread_create(&threads[0], NULL, call_dropin, NULL);
    pthread_create(&threads[1], NULL, call_safe_api, NULL);
    usleep(20000);
    return 0;
}
