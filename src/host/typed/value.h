/* Arithmetic in one type. The file that includes this folder's headers defines TYPE, and the types
 * `stored`, `value` to compute in, and `real` for a part of that. For a type that the CPU has
 * vectors of, it also defines their PACK_BYTES. */
#ifndef CSL_HOST_VALUE_H
#define CSL_HOST_VALUE_H

#include "host/arithmetic.h"

enum { IS_HALF = sizeof(stored) == 2, SIZE_OF_VALUE = sizeof(value) };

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
    if (!IS_HALF)
        return *AT(const value, at);
    unsigned half = *AT(const unsigned short, at);
    /* NOLINTNEXTLINE(misc-redundant-expression): TYPE differs from file to file. */
    return (union single){TYPE == K_F16 ? widen_f16(half) : widen_bf16(half)}.value;
}

__attribute__((noinline)) static void put_half(k_address at, real v) {
    store_number(at, 0, TYPE, (struct number){v});
}

static inline void put(k_address at, value v) {
    if (!IS_HALF)
        *AT(value, at) = v;
    else
        put_half(at, real_part(v));
}

/* A sum in f32 loses more and more of each term, so one of over this many is kept in f64. */
enum { IS_SINGLE = sizeof(real) == sizeof(float), LONGEST_SINGLE_SUM = 8192 };

static inline struct number widened(value v) {
    return (struct number){real_part(v), imaginary_part(v)};
}

static inline value narrowed(struct number n) {
    return from_parts((real)n.real, (real)n.imag);
}

static inline k_address along(k_address at, k_int steps, k_int step) {
    return at + (k_address)(steps * step);
}

static inline value value_of(struct k_scalar scalar) {
    return narrowed(scalar_of(scalar, compute_type(TYPE)));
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

/* CSR whose arrays start early, so that offsets and indices can be used with their base. */
SPECIALISED struct k_rows unbased(struct k_rows a) {
    a.indices = indices_from(a.indices, -a.base);
    a.values = along(a.values, a.map ? 0 : -a.base, SIZE);
    a.map = along(a.map, a.map ? -a.base : 0, sizeof(int));
    return a;
}

/* The CPU's own prefetching alone leaves much of the memory's speed unused. */
enum { STREAM_AHEAD = 256 };

SPECIALISED void fetch_entries(const struct k_rows *a, k_int i) {
    __builtin_prefetch(AT(void, along(a->values, i, SIZE)));
    __builtin_prefetch(AT(void, indices_from(a->indices, i).at));
}

/* Whether these rows of CSR, which is unbased, jump about in a vector too large for the nearer
 * caches. It looks at a few entries, and at those one row on. */
static inline bool is_scattered(const struct k_rows *a, struct span rows) {
    enum { LARGE = 1 << 21, SAMPLES = 8 };
    k_int first = index_at(a->offsets, rows.first);
    k_int step = (index_at(a->offsets, rows.end) - first) / (SAMPLES + 1);
    k_int mean_row = smaller(a->count / a->rows, step);
    int jumps = 0;
    for (k_int i = first; step && a->count > LARGE && i < first + SAMPLES * step; i += step) {
        k_int distance = index_at(a->indices, i) - index_at(a->indices, i + mean_row);
        jumps += distance > LARGE / 2 || distance < -LARGE / 2;
    }
    return jumps > SAMPLES / 2;
}

/* Fetches what a later entry of such a matrix will need of the vector. */
SPECIALISED void fetch_element(const struct k_rows *a, k_int i, struct k_dense vector) {
    enum { AHEAD = 64 };
    k_int later = index_at(a->indices, smaller(i + AHEAD, a->count - 1 + a->base));
    __builtin_prefetch(AT(void, along(vector.at, later, SIZE)));
}

/* What becomes of a sum. Only half precision may have a result of another type, f32. */
struct blend {
    value alpha, beta;
    bool reads, widens;
};

static inline struct blend blend_of(struct k_scalar alpha, struct k_scalar beta, k_int type) {
    return (struct blend){value_of(alpha), value_of(beta), value_of(beta) != 0,
                          IS_HALF && type != TYPE};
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

#ifdef __clang__
#define WRITTEN_OUT _Pragma("unroll")
#else
#define WRITTEN_OUT _Pragma("GCC unroll 32")
#endif

/* A loop of constant length. It is written out, so that the arrays in it can stay in registers. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): i is declared. */
#define IN_REGISTERS(i, count) WRITTEN_OUT for (k_int i = 0; i < (count); i++)

/* The values that one instruction takes. They lie side by side in memory. */
#ifdef PACK_BYTES
typedef value pack __attribute__((vector_size(PACK_BYTES), aligned(sizeof(value))));
#define MUL_PACK(one, other) ((one) * (other))
#define GET_PACK(at) (*AT(const pack, at))
#define PUT_PACK(at, values) (*AT(pack, at) = (values))
#else
typedef value pack;
#define MUL_PACK mul
#define GET_PACK get
#define PUT_PACK put
#endif

/* Whether the loops get further copies for the usual cases. Every program carries them, so they are
 * only for f32 and f64, and on x86-64 only with AVX2. */
#if defined(PACK_BYTES) && (defined(__AVX2__) || !defined(__x86_64__))
enum { IS_TUNED = 1 };
#else
enum { IS_TUNED = 0 };
#endif

/* A strip of sums fills half of the registers. */
enum {
    IN_PACK = sizeof(pack) / SIZE_OF_VALUE,
    PACKS = SIZE_OF_VALUE > sizeof(real) ? 4 : 8,
    STRIP = PACKS * IN_PACK
};

#define PACK_STEP (IN_PACK * SIZE)

union strip {
    pack packs[PACKS];
    value values[STRIP];
};

/* The same as blend_into for the first values of a strip, to places that are `step` apart. */
SPECIALISED void blend_strip(k_address at, k_int step, struct blend blend, const pack *sums,
                             int packs) {
    if (IN_PACK > 1 && step == SIZE) {
        IN_REGISTERS (i, packs) {
            k_address to = along(at, i, PACK_STEP);
            pack result = MUL_PACK(blend.alpha, sums[i]);
            PUT_PACK(to, blend.reads ? result + MUL_PACK(blend.beta, GET_PACK(to)) : result);
        }
        return;
    }
    union strip strip;
    IN_REGISTERS (i, packs)
        strip.packs[i] = sums[i];
    for (int i = 0; i < packs * IN_PACK; i++)
        blend_into(along(at, i, step), blend, strip.values[i]);
}

/* Adds up the values of some packs. */
SPECIALISED value total_of(const pack *sums, int packs) {
    union strip strip = {{sums[0]}};
    IN_REGISTERS (i, packs - 1)
        strip.packs[0] += sums[i + 1];
    IN_REGISTERS (i, IN_PACK - 1)
        strip.values[0] += strip.values[i + 1];
    return strip.values[0];
}

#endif
