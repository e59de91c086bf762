#include "gpu/host.h"

struct host host_zeros(int64_t rows, int64_t cols) {
    return (struct host){rows, cols, scratch((size_t)(rows * cols) * sizeof(number))};
}

number random_number(csl_type type) {
    double real = ONE_OF(int, -3, -2, -1, 1, 2, 3);
    return real + (is_complex(type) ? (double)(below(5) - 2) * I : 0);
}

struct host host_random(csl_type type, int64_t rows, int64_t cols, int percent) {
    struct host matrix = host_zeros(rows, cols);
    for (int64_t i = 0; i < rows; i++) {
        bool empty = percent < 100 && one_in(8);
        for (int64_t j = 0; j < cols && !empty; j++)
            AT(matrix, i, j) = below(100) < percent ? random_number(type) : 0;
    }
    return matrix;
}

/* Each sweep has a process of its own, so these start as 0. */
static int64_t sizes_to_come, stretched_size;
static bool stretched;

void stretch_sizes(int count) {
    stretched = true;
    sizes_to_come = count;
    stretched_size = below(count);
}

bool sizes_are_stretched(void) {
    return stretched;
}

int64_t random_size(void) {
    /* A grid has at most 65,535 blocks in y and z. */
    if (sizes_to_come)
        return --sizes_to_come == stretched_size
                   ? 65536 * ONE_OF(int64_t, 1, 4, 16, 32, 32) + below(3)
                   : 1 + below(3);
    return one_in(3) ? ONE_OF(int, 0, 1, 1, 2, 3, 16, 31, 32, 33, 64, 128, 150) : 1 + below(40);
}

csl_op random_op(void) {
    return ONE_OF(csl_op, CSL_OP_NONE, CSL_OP_NONE, CSL_OP_TRANSPOSE, CSL_OP_CONJUGATE_TRANSPOSE);
}

csl_type random_standard_type(void) {
    return ONE_OF(csl_type, CSL_F32, CSL_F64, CSL_C32, CSL_C64);
}

csl_type random_floating_type(void) {
    return (csl_type)(CSL_F16 + below(6));
}

struct host host_op(struct host matrix, csl_op op) {
    if (op == CSL_OP_NONE)
        return matrix;
    struct host result = host_zeros(matrix.cols, matrix.rows);
    EACH_ELEMENT(matrix, i, j) {
        AT(result, j, i) = op == CSL_OP_TRANSPOSE ? AT(matrix, i, j) : conj(AT(matrix, i, j));
    }
    return result;
}

struct host host_product(number alpha, struct host a, struct host b, number beta, struct host c) {
    struct host result = host_zeros(a.rows, b.cols);
    EACH_ELEMENT(a, i, k) {
        for (int64_t j = 0; AT(a, i, k) != 0 && j < b.cols; j++)
            AT(result, i, j) += AT(a, i, k) * AT(b, k, j);
    }
    EACH_ELEMENT(result, i, j) {
        AT(result, i, j) = alpha * AT(result, i, j) + (beta == 0 ? 0 : beta * AT(c, i, j));
    }
    return result;
}

union single {
    float value;
    uint32_t bits;
};

static uint16_t to_f16(double value) {
    uint32_t bits = (union single){(float)value}.bits;
    uint32_t size = bits & 0x7fffffff;
    if (!isfinite(value))
        return (uint16_t)((bits >> 16 & 0x8000) | (isnan(value) ? 0x7e00 : 0x7c00));
    return (uint16_t)((bits >> 16 & 0x8000) |
                      (size < 113U << 23 ? 0 : (size - (112U << 23)) >> 13));
}

static double from_f16(uint16_t half) {
    int exponent = half >> 10 & 31;
    double size = exponent ? ldexp(1024 + (half & 1023), exponent - 25) : ldexp(half & 1023, -24);
    if (exponent == 31)
        size = half & 1023 ? NAN : INFINITY;
    return half & 0x8000 ? -size : size;
}

void encode(csl_type type, void *array, int64_t i, number value) {
    double real = creal(value);
    int64_t whole = !isfinite(real) ? 99 : (int64_t)real;
    switch (type) {
    case CSL_F16: ((uint16_t *)array)[i] = to_f16(real); break;
    case CSL_BF16:
        ((uint16_t *)array)[i] = (uint16_t)((union single){(float)real}.bits >> 16);
        break;
    case CSL_F32: ((float *)array)[i] = (float)real; break;
    case CSL_F64: ((double *)array)[i] = real; break;
    case CSL_C32: ((float complex *)array)[i] = (float complex)value; break;
    case CSL_C64: ((number *)array)[i] = value; break;
    case CSL_I8: ((int8_t *)array)[i] = (int8_t)whole; break;
    case CSL_I32: ((int32_t *)array)[i] = (int32_t)whole; break;
    case CSL_I64: ((int64_t *)array)[i] = whole; break;
    }
}

number decode(csl_type type, const void *array, int64_t i) {
    switch (type) {
    case CSL_F16: return from_f16(((const uint16_t *)array)[i]);
    case CSL_BF16:
        return (union single){.bits = (uint32_t)((const uint16_t *)array)[i] << 16}.value;
    case CSL_F32: return ((const float *)array)[i];
    case CSL_F64: return ((const double *)array)[i];
    case CSL_C32: return ((const float complex *)array)[i];
    case CSL_C64: return ((const number *)array)[i];
    case CSL_I8: return ((const int8_t *)array)[i];
    case CSL_I32: return ((const int32_t *)array)[i];
    default: return (double)((const int64_t *)array)[i];
    }
}

bool is_close(csl_type type, number got, number wanted) {
    static const double tolerances[CSL_I64 + 1] = {
        [CSL_F16] = 2e-3, [CSL_BF16] = 1.6e-2, [CSL_F32] = 2e-5,
        [CSL_C32] = 2e-5, [CSL_F64] = 1e-12,   [CSL_C64] = 1e-12,
    };
    return cabs(got - wanted) <= tolerances[type] * (1 + cabs(wanted));
}
