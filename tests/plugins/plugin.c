/* A plugin that uses the loader in each of the ways that its hosts ask for. */
#include <csl/csl.h>
#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes" /* its hosts use dlsym */
#define EXPORTED __attribute__((visibility("default")))

/* The version of the cuSPARSE at path, or of the default one; 0 if there is none. */
EXPORTED int plugin_version(const char *path) {
    csl_library *library;
    csl_library_default(csl_cusparse(), &(csl_open_options){.path = path}, &library);
    int version = csl_library_has(library, "cusparseSpMV") ? csl_library_version(library) : 0;
    csl_function missing;
    csl_library_lookup(library, "cusparseNothing", 0, &missing); /* touches the thread's error */
    csl_release(library);
    return version;
}

EXPORTED int plugin_probe(void) {
    csl_probe *probe;
    csl_probe_create(csl_cusparse(), NULL, &probe);
    int count = (int)csl_probe_count(probe);
    csl_probe_release(probe);
    return count;
}

static int *messages;

static void count_message(int level, const char *function, const char *message) {
    *messages += level && function && message;
}

/* Leaves a callback behind. Returns cuSPARSE's dlopen handle. */
EXPORTED void *plugin_log(int *counter) {
    csl_library *library;
    messages = counter;
    bool failed = csl_library_default(csl_cusparse(), NULL, &library) ||
                  csl_logger_open_file(library, "/dev/null") ||
                  csl_logger_set_callback(library, count_message) ||
                  csl_logger_set_level(library, 5);
    void *handle = failed ? NULL : csl_library_handle(library);
    csl_release(library);
    return handle;
}

static csl_context *context;
static csl_dnvec *vector;

/* The objects stay alive until the module's destructor, or for good. */
EXPORTED int plugin_leave_objects(void) {
    return !csl_context_create(NULL, &context) && !csl_dnvec_zeros(context, CSL_F64, 9, &vector);
}

EXPORTED int version_in_constructor;

static void use_the_host_device(void) {
    csl_context *host;
    csl_blas *blas;
    csl_dnvec *v;
    csl_scalar norm;
    if (csl_context_create(&(csl_context_options){CSL_DEVICE_ANY}, &host) ||
        csl_blas_create(host, NULL, &blas) ||
        csl_dnvec_from_host(host, CSL_ARRAY(((double[]){3, 4}), 2), &v) ||
        csl_blas_nrm2(blas, v, &norm, NULL) || norm.real != 5)
        abort();
    csl_release(v);
    csl_release(blas);
    csl_release(host);
}

__attribute__((constructor)) static void start(void) {
    if (getenv("USE_THE_HOST_DEVICE"))
        use_the_host_device();
    if (getenv("USE_IN_CONSTRUCTOR"))
        version_in_constructor = plugin_version(NULL);
}

__attribute__((destructor)) static void stop(void) {
    csl_release(vector);
}
