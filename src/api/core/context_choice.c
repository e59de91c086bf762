/* From a context's options to its device. */
#include "api/core/context.h"
#include <csl/gpu.h>
#include <string.h>

/* All that can be wrong whatever the device, so that it shows on any machine. */
static csl_status settle(const csl_context_options *options, csl_context_options *settled) {
    CSL_DEFAULT_OPTIONS(options);
    const csl_allocator *allocator = options->allocator;
    const csl_parallel *parallel = options->parallel;
    CSL_REQUIRE(
        options->device >= CSL_DEVICE_ANY,
        "options->device is %d, but must be a GPU's number, CSL_DEVICE_HOST or CSL_DEVICE_ANY",
        options->device);
    CSL_REQUIRE(!options->library || options->library->component == csl_cusparse(),
                "options->library is %s, not cuSPARSE", options->library->component->title);
    CSL_TRY(allocator ? CSL_CHECK_RESERVED(allocator) : CSL_OK);
    CSL_REQUIRE(!allocator || (allocator->allocate && allocator->free),
                "options->allocator needs both its functions, allocate and free");
    CSL_TRY(parallel ? CSL_CHECK_RESERVED(parallel) : CSL_OK);
    CSL_REQUIRE(!parallel || parallel->run, "options->parallel needs its function, run");
    *settled = *options;
    if (options->device == CSL_DEVICE_ANY && (options->cuda || options->stream))
        settled->device = 0;
    return CSL_OK;
}

/* A wrong argument is the caller's mistake, and no reason to pass a GPU over. */
static csl_status make_anywhere(csl_context_options options, csl_context **context) {
    int count = 0;
    options.device = 0;
    csl_status first = csl_context_make(NULL, &options, context);
    if (first == CSL_OK || first == CSL_ERR_ARGUMENT)
        return first;
    char why[CSL_MESSAGE_SIZE];
    memcpy(why, csl_last_error(), sizeof why);
    if (first != CSL_ERR_NO_DRIVER)
        csl_device_count(&count);
    for (options.device = 1; options.device < count; options.device++)
        if (csl_context_make(NULL, &options, context) == CSL_OK)
            return CSL_OK;
    CSL_AUTO csl_context *host = NULL;
    CSL_TRY(csl_context_make(
        NULL, &(csl_context_options){CSL_DEVICE_HOST, .parallel = options.parallel}, &host));
    host->gpu_failure = first;
    host->passed_over = strdup(why);
    if (!host->passed_over)
        return CSL_FAIL_NO_MEMORY();
    *context = csl_retain(host);
    return CSL_OK;
}

csl_status csl_context_create(const csl_context_options *options, csl_context **context) {
    CSL_CLEAR_OUTPUT(context);
    csl_context_options settled;
    CSL_TRY(settle(options, &settled));
    return settled.device == CSL_DEVICE_ANY ? make_anywhere(settled, context)
                                            : csl_context_make(NULL, &settled, context);
}

csl_status csl_context_adopt(void *handle, const csl_context_options *options,
                             csl_context **context) {
    CSL_CLEAR_OUTPUT(context);
    CSL_NOT_NULL(handle);
    csl_context_options settled;
    CSL_TRY(settle(options, &settled));
    settled.device = settled.device == CSL_DEVICE_ANY ? 0 : settled.device;
    return csl_context_make(handle, &settled, context);
}
