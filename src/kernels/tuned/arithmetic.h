/* The types of a tuned kernel, which are constants: K_A and K_B of the operands, K_SUM of the sums.
 * This folder is compiled once for each mix, and for the GPU only. */
#ifndef CSL_KERNELS_ARITHMETIC_H
#define CSL_KERNELS_ARITHMETIC_H

#include "../division.h"
#include "../element.h"

#define IS_HALF (K_B <= K_BF16)
#define IS_WIDE (K_SUM == K_F64 || K_SUM == K_C64)

typedef __typeof__(__builtin_choose_expr(IS_WIDE, 0.0,
                                         __builtin_choose_expr(K_SUM == K_I32, 0U, 0.0F))) real;

/* The compiler drops the imaginary part of a real sum, since nothing stores it. */
struct sum {
    real re, im;
};

enum { PARTS = K_SUM == K_C32 || K_SUM == K_C64 ? 2 : 1, SUM_SIZE = PARTS * sizeof(real) };

/* Up to 16 bytes of elements, as they are in memory. */
struct bits {
    unsigned w[4];
};

/* A load under a predicate, and not behind a branch, so that several can be in flight. */
#define LOAD_IF(how, size, wanted, address, to)                                                    \
    do {                                                                                           \
        if ((size) == 16)                                                                          \
            asm("{.reg .pred p; setp.ne.b32 p, %4, 0; @p ld.global" how                            \
                ".v4.b32 {%0, %1, %2, %3}, [%5];}"                                                 \
                : "+r"((to).w[0]), "+r"((to).w[1]), "+r"((to).w[2]), "+r"((to).w[3])               \
                : "r"((int)(wanted)), "l"(address));                                               \
        else if ((size) == 8)                                                                      \
            asm("{.reg .pred p; setp.ne.b32 p, %2, 0; @p ld.global" how ".v2.b32 {%0, %1}, [%3];}" \
                : "+r"((to).w[0]), "+r"((to).w[1])                                                 \
                : "r"((int)(wanted)), "l"(address));                                               \
        else if ((size) == 4)                                                                      \
            LOAD_WORD_IF(how ".b32", wanted, address, to);                                         \
        else if ((size) == 2)                                                                      \
            LOAD_WORD_IF(how ".u16", wanted, address, to);                                         \
        else                                                                                       \
            LOAD_WORD_IF(how ".u8", wanted, address, to);                                          \
    } while (0)
#define LOAD_WORD_IF(how, wanted, address, to)                                                     \
    asm("{.reg .pred p; setp.ne.b32 p, %1, 0; @p ld.global" how " %0, [%2];}"                      \
        : "+r"((to).w[0])                                                                          \
        : "r"((int)(wanted)), "l"(address))

/* What is read once should leave the caches first. */
HELPER void load_if(int wanted, int once, k_address address, k_int size, struct bits *to) {
    if (once)
        LOAD_IF(".cs", size, wanted, address, *to);
    else
        LOAD_IF(".nc", size, wanted, address, *to);
}

HELPER void store_once(k_address address, k_int size, struct bits b) {
    if (size == 16)
        asm volatile("st.global.cs.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(address), "r"(b.w[0]),
                     "r"(b.w[1]), "r"(b.w[2]), "r"(b.w[3]));
    else if (size == 8)
        asm volatile("st.global.cs.v2.b32 [%0], {%1, %2};" ::"l"(address), "r"(b.w[0]),
                     "r"(b.w[1]));
    else if (size == 4)
        asm volatile("st.global.cs.b32 [%0], %1;" ::"l"(address), "r"(b.w[0]));
    else
        asm volatile("st.global.cs.b16 [%0], %1;" ::"l"(address), "r"(b.w[0]));
}

HELPER void prefetch(k_address address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/* The i-th real number of a type's bits. */
HELPER real real_in(const struct bits &b, k_int type, int i) {
    if (type == K_F64 || type == K_C64)
        return (real)__nvvm_lohi_i2d((int)b.w[2 * i], (int)b.w[2 * i + 1]);
    if (type == K_I8 || type == K_I32)
        return (real)(type == K_I8 ? (signed char)b.w[0] : (int)b.w[0]);
    if (type == K_BF16)
        return (real)__nvvm_bitcast_i2f((int)(i % 2 ? b.w[i / 2] & 0xffff0000 : b.w[i / 2] << 16));
    if (type != K_F16)
        return (real)__nvvm_bitcast_i2f((int)b.w[i]);
    float wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"((unsigned short)(b.w[i / 2] >> i % 2 * 16)));
    return (real)wide;
}

HELPER struct sum sum_in(const struct bits &b, k_int type, int i) {
    if (is_complex(type))
        return {real_in(b, type, 2 * i), real_in(b, type, 2 * i + 1)};
    return {real_in(b, type, i), 0};
}

/* The bits start as zeros. */
HELPER void put_real(struct bits *b, k_int type, int i, real value) {
    unsigned short half;
    if (IS_WIDE) {
        asm("mov.b64 {%0, %1}, %2;"
            : "=r"(b->w[2 * i]), "=r"(b->w[2 * i + 1])
            : "d"((double)value));
    } else if (type > K_BF16) {
        b->w[i] = type == K_I32 ? (unsigned)value : (unsigned)__nvvm_bitcast_f2i((float)value);
    } else {
        if (type == K_F16)
            asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"((float)value));
        else
            half = (unsigned short)narrow_bf16((unsigned)__nvvm_bitcast_f2i((float)value));
        b->w[i / 2] |= (unsigned)half << i % 2 * 16;
    }
}

HELPER void put_sum(struct bits *b, k_int type, int i, struct sum s) {
    put_real(b, type, PARTS * i, s.re);
    if (PARTS == 2)
        put_real(b, type, 2 * i + 1, s.im);
}

HELPER struct sum load_sum(k_address address, k_int type) {
    struct element e = load(address, 0, size_of(type), 0);
    return sum_in(
        {{(unsigned)e.low, (unsigned)(e.low >> 32), (unsigned)e.high, (unsigned)(e.high >> 32)}},
        type, 0);
}

HELPER void store_sum(k_address address, k_int type, struct sum s) {
    struct bits b = {};
    put_sum(&b, type, 0, s);
    store_once(address, size_of(type), b);
}

HELPER struct sum add(struct sum a, struct sum b) {
    return {a.re + b.re, a.im + b.im};
}

/* s + a b */
HELPER struct sum add_product(struct sum s, struct sum a, k_int type_of_a, struct sum b) {
    s.re += a.re * b.re;
    s.im += a.re * b.im;
    if (is_complex(type_of_a)) {
        s.re -= a.im * b.im;
        s.im += a.im * b.re;
    }
    return s;
}

HELPER struct sum conjugate_if(int wanted, struct sum s) {
    return {s.re, wanted ? -s.im : s.im};
}

HELPER int is_zero(struct sum s) {
    return s.re == 0 && (PARTS == 1 || s.im == 0);
}

HELPER struct sum scalar_of(struct k_scalar s) {
    struct bits b = {
        {(unsigned)s.low, (unsigned)(s.low >> 32), (unsigned)s.high, (unsigned)(s.high >> 32)}};
    if (s.at)
        load_if(1, 0, s.at, SUM_SIZE, &b);
    return sum_in(b, K_SUM, 0);
}

/* The sum of the lane whose number differs in these bits. The whole warp must call it. */
HELPER struct sum exchange(struct sum s, int lane_bits) {
    struct bits b = {};
    put_sum(&b, K_SUM, 0, s);
    UNROLLED for (int i = 0; i < SUM_SIZE / 4; i++) b.w[i] =
        (unsigned)__nvvm_shfl_sync_bfly_i32(~0U, (int)b.w[i], lane_bits, 31);
    return sum_in(b, K_SUM, 0);
}

extern __attribute__((shared, aligned(16))) real shared_sums[];

HELPER void share(int i, struct sum s) {
    shared_sums[PARTS * i] = s.re;
    if (PARTS == 2)
        shared_sums[2 * i + 1] = s.im;
}

HELPER struct sum shared_at(int i) {
    return {shared_sums[PARTS * i], PARTS == 2 ? shared_sums[2 * i + 1] : 0};
}

#endif
