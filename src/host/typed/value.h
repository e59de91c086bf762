/* Arithmetic in one type. The file that includes this folder's headers defines TYPE, and the types
 * `stored`, `value` to compute in, and `real` for a part of that. */
#ifndef CSL_HOST_VALUE_H
#define CSL_HOST_VALUE_H

#include "host/arithmetic.h"

#define SIZE ((k_int)sizeof(stored))

union parts {
    real parts[2];
    value whole;
};

/* A real type ignores the second part. */
static inline value from_parts(real re, real im) {
    return (union parts){{re, im}}.whole;
}

static inline real real_part(value v) {
    return (union parts){.whole = v}.parts[0];
}

static inline real imaginary_part(value v) {
    return is_complex(TYPE) ? (union parts){.whole = v}.parts[1] : 0;
}

/* C's own complex product would call a function to look for infinities. */
static inline value mul(value a, value b) {
    if (!is_complex(TYPE))
        return real_part(a) * real_part(b);
    return from_parts(real_part(a) * real_part(b) - imaginary_part(a) * imaginary_part(b),
                      real_part(a) * imaginary_part(b) + imaginary_part(a) * real_part(b));
}

static inline value conjugate_if(bool conjugate, value v) {
    return from_parts(real_part(v), conjugate ? -imaginary_part(v) : imaginary_part(v));
}

static inline value get(k_address at) {
    if (TYPE > K_BF16)
        return *AT(const value, at);
    unsigned half = *AT(const unsigned short, at);
    return (union single){TYPE == K_F16 ? widen_f16(half) : widen_bf16(half)}.value;
}

static inline void put(k_address at, value v) {
    if (TYPE > K_BF16)
        *AT(value, at) = v;
    else
        store_number(at, 0, TYPE, (struct number){real_part(v)});
}

static inline k_address along(k_address at, k_int steps, k_int step) {
    return at + (k_address)(steps * step);
}

static inline value value_of(struct k_scalar scalar) {
    struct number n = scalar_of(scalar, compute_type(TYPE));
    return from_parts((real)n.real, (real)n.imag);
}

static inline struct k_product matrix_of_batch(const struct k_product *product, k_int m) {
    struct k_product a = *product;
    a.a.offsets = indices_from(a.a.offsets, m * a.a.offsets_step);
    a.a.indices = indices_from(a.a.indices, m * a.a.indices_step);
    a.a.map = along(a.a.map, a.a.map ? m * a.a.indices_step : 0, sizeof(int));
    a.a.values = along(a.a.values, m * a.a.values_step, SIZE);
    a.b.at = along(a.b.at, m, a.b.batch_step);
    a.c.at = along(a.c.at, m, a.c.batch_step);
    return a;
}

/* What becomes of a sum. Only half precision may have a result of another type, f32. */
struct blend {
    value alpha, beta;
    bool reads, widens;
};

static inline struct blend blend_of(struct k_scalar alpha, struct k_scalar beta, k_int type) {
    return (struct blend){value_of(alpha), value_of(beta), value_of(beta) != 0,
                          TYPE <= K_BF16 && type != TYPE};
}

SPECIALISED void blend_into(k_address at, struct blend blend, value sum) {
    value result = mul(blend.alpha, sum);
    if (blend.reads)
        result += mul(blend.beta, blend.widens ? *AT(const value, at) : get(at));
    if (blend.widens)
        *AT(value, at) = result;
    else
        put(at, result);
}

/* Asks for a loop of constant length to be written out, so that its array stays in registers. */
#define IN_REGISTERS _Pragma("GCC unroll 32")

/* As many values as eight vector registers of 16 bytes hold. */
enum { STRIP = 128 / sizeof(value) };

#endif
