/* Between the bits of f32 and of the half-precision types, rounding to the nearest even. */
#ifndef CSL_KERNELS_HALF_H
#define CSL_KERNELS_HALF_H

#include "portable.h"

union single {
    unsigned bits;
    float value;
};

HELPER unsigned shift_rounding(unsigned bits, unsigned by) {
    return (bits + (1U << (by - 1)) - 1 + (bits >> by & 1)) >> by;
}

HELPER unsigned widen_f16(unsigned half) {
    unsigned size = half & 0x7fff;
    /* Multiplying rebiases the exponent, and normalises a subnormal. */
    union single wide = {size << 13};
    wide.value *= 0x1p112F;
    return (half & 0x8000) << 16 | wide.bits | (size >= 0x7c00 ? 0x7f800000 : 0);
}

HELPER unsigned narrow_f16(unsigned single) {
    unsigned size = single & 0x7fffffff;
    unsigned exponent = size >> 23;
    unsigned half = 0;
    if (size > 0x7f800000)
        half = 0x7e00;
    else if (exponent > 142)
        half = 0x7c00;
    else if (exponent > 112)
        half = shift_rounding(size - (112U << 23), 13);
    else if (exponent > 101)
        half = shift_rounding((size & 0x7fffff) | 0x800000, 126 - exponent);
    return (single >> 16 & 0x8000) | half;
}

HELPER unsigned narrow_bf16(unsigned single) {
    return (single & 0x7fffffff) > 0x7f800000 ? 0x7fc0 : shift_rounding(single, 16);
}

HELPER unsigned widen_bf16(unsigned half) {
    return half << 16;
}

#endif
