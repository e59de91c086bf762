/* The mixes of types, and the algorithms, that a product takes. */
#ifndef TESTS_GPU_TYPES_H
#define TESTS_GPU_TYPES_H

#include "gpu/host.h"

struct types {
    csl_type a, b, c;
};

/* The last two are for SpMV only. */
static const struct types product_types[] = {
    {CSL_F32, CSL_F32, CSL_F32},    {CSL_F64, CSL_F64, CSL_F64},   {CSL_C32, CSL_C32, CSL_C32},
    {CSL_C64, CSL_C64, CSL_C64},    {CSL_F16, CSL_F16, CSL_F16},   {CSL_F16, CSL_F16, CSL_F32},
    {CSL_BF16, CSL_BF16, CSL_BF16}, {CSL_BF16, CSL_BF16, CSL_F32}, {CSL_I8, CSL_I8, CSL_I32},
    {CSL_I8, CSL_I8, CSL_F32},      {CSL_F32, CSL_C32, CSL_C32},   {CSL_F64, CSL_C64, CSL_C64},
};

static inline struct types random_types(bool vectors) {
    return product_types[below(one_in(3) ? 4 : 10 + 2 * vectors)];
}

static inline csl_algorithm random_algorithm(csl_format format, bool vectors) {
    int own = vectors ? 2 : 3 + (format == CSL_COO);
    return (csl_algorithm)(CSL_ALG_DEFAULT + below(1 + (format <= CSL_COO ? own : 1)));
}

/* What an output holds before beta = 0 is applied to it. */
static inline struct host host_poison(int64_t rows, int64_t cols) {
    struct host matrix = host_zeros(rows, cols);
    EACH_ELEMENT(matrix, i, j) {
        AT(matrix, i, j) = NAN;
    }
    return matrix;
}

#endif
