/* C += alpha A^T B, for CSR or COO. */
#include "host/typed/value.h"

SPECIALISED void scatter_entry(const struct k_product *a, value alpha, k_int row, k_int i) {
    value v = mul(alpha, conjugate_if(a->conjugate_a, get(along(a->a.values, i, SIZE))));
    k_address b = along(a->b.at, row, a->b.row_step);
    k_address c = along(a->c.at, index_at(a->a.indices, i), a->c.row_step);
    k_int col = 0;
    if (IN_PACK > 1 && a->b.col_step == SIZE && a->c.col_step == SIZE)
        for (; col + IN_PACK <= a->cols; col += IN_PACK)
            PUT_PACK(along(c, col, SIZE),
                     GET_PACK(along(c, col, SIZE)) + MUL_PACK(v, GET_PACK(along(b, col, SIZE))));
    for (; col < a->cols; col++)
        *AT(value, along(c, col, a->c.col_step)) +=
            mul(v, conjugate_if(a->conjugate_b, get(along(b, col, a->b.col_step))));
}

/* For contiguous vectors and 32-bit CSR. */
SPECIALISED void scatter_vector(struct k_product a, value alpha, bool fetches_c) {
    const int *offsets = AT(const int, a.a.offsets.at);
    const int *cols = AT(const int, a.a.indices.at);
    value *y = AT(value, a.c.at);
    a.a.indices.wide = 0;
    for (k_int row = 0, i = offsets[0]; row < a.a.rows; row++) {
        value x = mul(alpha, conjugate_if(a.conjugate_b, AT(const value, a.b.at)[row]));
        fetch_entries(&a.a, i + STREAM_AHEAD);
        for (k_int end = offsets[row + 1]; i < end; i++) {
            if (fetches_c)
                fetch_element(&a.a, i, a.c);
            y[cols[i]] += mul(conjugate_if(a.conjugate_a, AT(const value, a.a.values)[i]), x);
        }
    }
}

static void scatter_matrix(struct k_product a, value alpha) {
    a.c.at = along(a.c.at, -a.a.base, a.c.row_step);
    if (a.a.layout == K_COO) {
        for (k_int i = 0; i < a.a.count; i++)
            scatter_entry(&a, alpha, index_at(a.a.offsets, i) - a.a.base, i);
        return;
    }
    a.a = unbased(a.a);
    if (a.cols == 1 && !a.a.indices.wide && a.b.row_step == SIZE && a.c.row_step == SIZE) {
        if (IS_TUNED && is_scattered(&a.a, (struct span){0, a.a.rows}))
            scatter_vector(a, alpha, true);
        else
            scatter_vector(a, alpha, false);
        return;
    }
    for (k_int row = 0, i = a.a.base; row < a.a.rows; row++)
        for (k_int end = index_at(a.a.offsets, row + 1); i < end; i++)
            scatter_entry(&a, alpha, row, i);
}

static void scatter(const struct k_product *product) {
    value alpha = value_of(product->alpha);
    for (k_int m = 0; m < product->batch && alpha != 0; m++)
        scatter_matrix(matrix_of_batch(product, m), alpha);
}
