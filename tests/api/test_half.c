/* The kernels' half-precision conversions, for every value and every tie between two. */
#include "kernels/half.h"
#include "support/testing.h"

#include <math.h>

typedef unsigned conversion(unsigned bits);

static float widened(unsigned half, conversion *widen) {
    return (union single){widen(half)}.value;
}

static unsigned narrowed(float value, conversion *narrow) {
    return narrow((union single){.value = value}.bits);
}

static void check_rounding(conversion *widen, conversion *narrow, unsigned infinity) {
    for (unsigned half = 0; half < infinity - 1; half++) {
        float low = widened(half, widen);
        float tie = low + (widened(half + 1, widen) - low) / 2;
        assert_int_equal(narrowed(low, narrow), half);
        assert_int_equal(narrowed(-low, narrow), half | 0x8000);
        assert_int_equal(narrowed(nextafterf(tie, 0), narrow), half);
        assert_int_equal(narrowed(tie, narrow), half + half % 2);
        assert_int_equal(narrowed(nextafterf(tie, INFINITY), narrow), half + 1);
    }
    assert_int_equal(narrowed(INFINITY, narrow), infinity);
    assert_true(isinf(widened(infinity, widen)) && isnan(widened(narrowed(NAN, narrow), widen)));
}

TEST(f16) {
    for (unsigned half = 0; half < 0x7c00; half++) {
        int exponent = (int)(half >> 10);
        float wanted =
            ldexpf((float)((half & 1023) + (exponent ? 1024 : 0)), exponent ? exponent - 25 : -24);
        assert_true(widened(half, widen_f16) == wanted);
    }
    assert_int_equal(narrowed(65520, narrow_f16), 0x7c00);
    check_rounding(widen_f16, narrow_f16, 0x7c00);
}

TEST(bf16) {
    assert_true(widened(0x3fc0, widen_bf16) == 1.5F);
    check_rounding(widen_bf16, narrow_bf16, 0x7f80);
}

int main(void) {
    const struct CMUnitTest tests[] = {T(f16), T(bf16)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
