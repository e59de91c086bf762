/* Random sequences of calls on several threads, beside a thread that captures and a busy stream. */
#include "gpu/actor.h"

enum { MOST_THREADS = 4 };

static bool has_custom_operators(void) {
    csl_library *nvrtc = NULL;
    int major = csl_library_cuda_major(csl_context_library(gpu));
    const csl_open_options same_major = {.min_version = CSL_VERSION(major, 0, 0),
                                         .below_version = CSL_VERSION(major + 1, 0, 0)};
    csl_library_default(csl_nvrtc(), &same_major, &nvrtc);
    return keep(nvrtc) && has_cusparse(12, 0, 0);
}

SWEEP(sequences, 120) {
    struct actor *actors = scratch(sizeof *actors * MOST_THREADS);
    int count = ONE_OF(int, 1, 2, MOST_THREADS);
    uint64_t seed = (uint64_t)below(INT64_MAX);
    bool compiles = one_in(8) && !on_host() && !on_fakes() && has_custom_operators();
    double values[NNZ];
    void *shared;
    make_pattern();
    random_values(&seed, SHARED, values);
    MUST(make_sparse(gpu, values, false, &shared));
    prepare_neighbours();
    if (!on_host())
        start_neighbours();
    for (int i = 0; i < count; i++) {
        actors[i] = (struct actor){.seed = next_random(&seed), 400, compiles};
        actors[i].operands[SHARED] = csl_retain(shared);
        memcpy(actors[i].model.values[SHARED], values, sizeof values);
        pthread_create(&actors[i].thread, NULL, act, &actors[i]);
    }
    csl_release(shared);
    for (int i = 0; i < count; i++)
        pthread_join(actors[i].thread, NULL);
    EXPECT(on_host() || stop_neighbours() == 0);
}

GPU_TESTS(T(sequences))
