/* Every kind of call, once. Each function gives true if a call failed. */
#ifndef TESTS_WORLD_H
#define TESTS_WORLD_H

#include "support/testing.h"

/* It starts as zeros. */
struct world {
    csl_context *context;
    csl_stream *stream;
    csl_spmat *matrix, *made[8];
    csl_dnvec *in, *out, *diagonal;
    csl_dnmat *left, *right, *square;
    csl_buffer *indices;
    csl_spvec *sparse;
    csl_plan *plans[6];
    csl_blas *blas;
};

/* A context on a stream of its own, and what the others work on. */
bool make_operands(struct world *w, const csl_context_options *options);

bool use_plans(struct world *w);
bool use_custom_operators(struct world *w);
bool make_matrices(struct world *w);
bool use_vectors(struct world *w);
void release_all(const struct world *w);

#endif
