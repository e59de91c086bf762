#include "host/arithmetic.h"

#ifdef __x86_64__
#include <cpuid.h>
#include <stdatomic.h>

/* __builtin_cpu_supports would add a constructor to every program. */
static bool ask_for_avx2(void) {
    enum { SAVES_XMM_AND_YMM = 6 };
    unsigned a;
    unsigned b;
    unsigned c;
    unsigned d;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE))
        return false;
    __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    return (a & SAVES_XMM_AND_YMM) == SAVES_XMM_AND_YMM &&
           __get_cpuid_count(7, 0, &a, &b, &c, &d) && b & bit_AVX2;
}

static bool has_avx2(void) {
    static atomic_int answer; /* 0 until it is asked, which is slow in a virtual machine */
    if (!answer)
        answer = ask_for_avx2() ? 1 : -1;
    return answer > 0;
}
#endif

const struct arithmetic *csl_host_arithmetic(k_int type) {
    static const struct arithmetic *const by_type[] = {
        [K_F16] = &csl_host_f16, [K_BF16] = &csl_host_bf16, [K_F32] = &csl_host_f32,
        [K_F64] = &csl_host_f64, [K_C32] = &csl_host_c32,   [K_C64] = &csl_host_c64};
#ifdef __x86_64__
    if ((type == K_F32 || type == K_F64) && has_avx2())
        return type == K_F32 ? &csl_host_f32_avx2 : &csl_host_f64_avx2;
#endif
    return by_type[type];
}
