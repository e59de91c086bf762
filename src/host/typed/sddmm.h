/* SDDMM. */
#include "host/typed/value.h"

SPECIALISED value dot(k_address x, k_int x_step, k_address y, k_int y_step, k_int count) {
    pack sums[2] = {0};
    k_int i = 0;
    for (; x_step == SIZE && y_step == SIZE && i + (k_int)2 * IN_PACK <= count;
         i += (k_int)2 * IN_PACK)
        IN_REGISTERS (k, 2)
            sums[k] += MUL_PACK(GET_PACK(along(x, i + k * IN_PACK, SIZE)),
                                GET_PACK(along(y, i + k * IN_PACK, SIZE)));
    value sum = total_of(sums, 2);
    for (; i < count; i++)
        sum += mul(get(along(x, i, x_step)), get(along(y, i, y_step)));
    return sum;
}

static value long_dot(k_address x, k_int x_step, k_address y, k_int y_step, k_int count) {
    struct number sum = {0};
    for (k_int i = 0; i < count; i += LONGEST_SINGLE_SUM / 8)
        sum = plus(sum, widened(dot(along(x, i, x_step), x_step, along(y, i, y_step), y_step,
                                    smaller(count - i, LONGEST_SINGLE_SUM / 8))));
    return narrowed(sum);
}

static void sample_share(const void *job, struct share share) {
    const struct dense_product p = *(const struct dense_product *)job;
    const struct k_rows *c = &p.pattern;
    struct blend blend = blend_of(p.alpha, p.beta, c->type);
    struct span rows = csl_host_rows_of(share, c->offsets, c->rows);
    k_int depth = blend.alpha == 0 ? 0 : p.depth;
    for (k_int row = rows.first; row < rows.end; row++) {
        struct range entries = range_of(c->offsets, row, c->base);
        k_address x = along(p.a.at, row, p.a.row_step);
        for (k_int i = entries.first; i < entries.first + entries.count; i++) {
            k_address y = along(p.b.at, column_at(c, 0, i), p.b.col_step);
            blend_into(along(c->values, i, blend.widens ? (k_int)sizeof(value) : SIZE), blend,
                       IS_SINGLE && depth > LONGEST_SINGLE_SUM
                           ? long_dot(x, p.a.col_step, y, p.b.row_step, depth)
                           : dot(x, p.a.col_step, y, p.b.row_step, depth));
        }
    }
}
