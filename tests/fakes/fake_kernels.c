/* Launching our kernels as a GPU would: each with its own body, and with several threads. */
#include "fake_cuda.h"
#include "host/arithmetic.h"
#include "kernels/bodies.h"

#include <string.h>

/* A few threads, the last one first, so that no result can depend on their order. */
#define K_KERNEL(name, ...)                                                                        \
    static void run_##name(const void *arguments, k_int matrices) {                                \
        for (k_int i = 3 * matrices - 1; i >= 0; i--)                                              \
            name(*(const struct k_##name *)arguments,                                              \
                 (struct k_thread){i % 3, 3, i / 3, matrices});                                    \
    }
#include "kernels/kernels.def"
#undef K_KERNEL

/* The tuned kernels need a GPU. The general one takes the same arguments, and does all of a grid's
 * work with its first part. */
static void stand_in(enum k_method method, const struct k_product *a) {
    if (a->first_y || a->first_z || a->lanes.finishes)
        return;
    if (method == K_SCATTER)
        csl_host_arithmetic(a->c.type)->scatter(a);
    else
        run_multiply(a, 2);
}

static struct kernel {
    const char *name;
    void (*run)(const void *arguments, k_int matrices);
    size_t size; /* of its arguments */
    enum k_method tuned;
} kernels[] = {
#define K_KERNEL(name, ...) {#name, run_##name, sizeof(struct k_##name)},
#include "kernels/kernels.def"
#define K_TUNED(name, method, ...) {#name, NULL, sizeof(struct k_product), method},
#include "kernels/tuned.def"
};

int cuModuleGetFunction(struct kernel **function, void *module, const char *name) {
    STEP_IN_CONTEXT(UNKNOWN_ERROR);
    *function = kernels;
    while (strcmp((*function)->name, name) != 0)
        ++*function;
    return 0;
}

struct launch {
    const struct kernel *function;
    k_int matrices;
    max_align_t arguments[32];
};

static void run_launch(const void *data) {
    const struct launch *launch = data;
    if (launch->function->tuned)
        stand_in(launch->function->tuned, (const void *)launch->arguments);
    else
        launch->function->run(launch->arguments, launch->matrices);
}

int cuLaunchKernel(const struct kernel *function, unsigned blocks, unsigned y, unsigned z,
                   unsigned threads, unsigned ty, unsigned tz, unsigned shared, void *stream,
                   void **arguments) {
    STEP_IN_CONTEXT(UNKNOWN_ERROR);
    struct launch launch = {function, y < 2 ? y : 2};
    memcpy(launch.arguments, arguments[0], function->size);
    return fake_queue(stream, run_launch, &launch, sizeof launch);
}
