/* The host reference: dense complex matrices, and plain loops over them. */
#ifndef TESTS_GPU_HOST_H
#define TESTS_GPU_HOST_H

#include "gpu/sweep.h"

#include <complex.h>
#include <math.h>

typedef double complex number;

struct host {
    int64_t rows, cols;
    number *at;
};

#define AT(matrix, i, j) (matrix).at[(i) * (matrix).cols + (j)]
#define EACH_ELEMENT(matrix, i, j)                                                                 \
    for (int64_t i = 0; (i) < (matrix).rows; (i)++)                                                \
        for (int64_t j = 0; (j) < (matrix).cols; (j)++)

static inline bool is_complex(csl_type type) {
    return type == CSL_C32 || type == CSL_C64;
}

static inline csl_type compute_type(csl_type type) {
    return type == CSL_F16 || type == CSL_BF16 ? CSL_F32 : type;
}

struct host host_zeros(int64_t rows, int64_t cols);

/* A small non-zero integer, or a complex one, which every type holds exactly. */
number random_number(csl_type type);

/* About `percent` of the elements are such numbers, and some rows are empty unless it is 100. */
struct host host_random(csl_type type, int64_t rows, int64_t cols, int percent);

/* Often 0, 1 or just around a warp. */
int64_t random_size(void);

/* Of the next `count` sizes, makes one pass the limits of a CUDA grid, and the others tiny. */
void stretch_sizes(int count);
bool sizes_are_stretched(void);

/* Defines name_stretched, which runs the cases of a sweep that draws this many sizes. */
#define STRETCHED_SWEEP(name, sizes, count)                                                        \
    SWEEP(name##_stretched, count) {                                                               \
        stretch_sizes(sizes);                                                                      \
        name##_case();                                                                             \
    }

csl_op random_op(void);
csl_type random_standard_type(void);
csl_type random_floating_type(void);

struct host host_op(struct host matrix, csl_op op);

/* alpha A B + beta C. With beta = 0, C is not read. */
struct host host_product(number alpha, struct host a, struct host b, number beta, struct host c);

/* Element i of an array of any type. Writing rounds towards zero. */
void encode(csl_type type, void *array, int64_t i, number value);
number decode(csl_type type, const void *array, int64_t i);

/* Within what the type's rounding allows, relative to 1 + |wanted|. */
bool is_close(csl_type type, number got, number wanted);

#endif
