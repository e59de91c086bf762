/* C += alpha A^T B on A's own rows, by atomic additions, whose order is not fixed. */
#include "shares.h"

/* The card's atomic addition flushes subnormal floats to zero. They cannot show beside a larger
 * term. */
HELPER void add_atomically(k_address address, real term) {
    if (IS_WIDE) {
        asm volatile("red.global.add.f64 [%0], %1;" ::"l"(address), "d"((double)term));
    } else if (!(__builtin_fabsf((float)term) < 0x1p-100F)) {
        asm volatile("red.global.add.f32 [%0], %1;" ::"l"(address), "f"((float)term));
    } else if (term != 0) {
        int seen = 0;
        int expected;
        do {
            expected = seen;
            seen = __nvvm_atom_cas_gen_i(
                (int *)address, expected,
                __nvvm_bitcast_f2i(__nvvm_bitcast_i2f(expected) + (float)term));
        } while (seen != expected);
    }
}

HELPER void scatter(const struct k_product *a, struct share mine) {
    struct columns c = columns_of(a, {1, 1, 1});
    struct sum alpha = scalar_of(a->alpha);
    if (!has_pack(a, c, 0) || mine.first >= mine.entries.count || is_zero(alpha))
        return;
    struct sum factor = load_sum(row_in(a->b, origin_of(a, a->b, c.first, 0), mine.row), K_B);
    factor = add_product({}, alpha, K_SUM, conjugate_if(a->conjugate_b, factor));
    k_address origin = origin_of(a, a->c, c.first, a->a.base);
    struct entry e[DEEPEST] = {};
    ROLLED for (unsigned i = mine.first; i < mine.entries.count; i += DEEPEST * mine.step) {
        UNROLLED for (int d = 0; d < DEEPEST; d++) fetch(a, mine.entries, i + d * mine.step, &e[d]);
        UNROLLED for (int d = 0; d < DEEPEST; d++) {
            if (!is_there(&e[d]))
                break;
            k_address to = row_in(a->c, origin, e[d].index.w[0]);
            struct sum term = add_product(
                {}, conjugate_if(a->conjugate_a, sum_in(e[d].value, K_A, 0)), K_A, factor);
            add_atomically(to, term.re);
            if (PARTS == 2)
                add_atomically(to + sizeof(real), term.im);
        }
    }
}

HELPER void multiply_by_scattering(const struct k_product *a) {
    k_int slot;
    if (!MAY_BE(K_DIVIDED) || BLOCK >= a->division.piece_blocks)
        scatter(a, share_of_rows(a));
    else
        ROLLED for (int number = BLOCK; number < pieces_of(a); number += piece_blocks(a))
            scatter(a, share_of_piece(a, number, &slot));
}
