/* C += alpha A^T B, for CSR or COO. */
#include "host/typed/value.h"

SPECIALISED void scatter_entries(const struct k_product *a, value alpha, k_int row,
                                 struct range entries) {
    k_address b = along(a->b.at, row, a->b.row_step);
    for (k_int first = 0; first < a->cols; first += STRIP) {
        value factors[STRIP];
        k_int width = smaller(a->cols - first, STRIP);
        for (k_int col = 0; col < width; col++)
            factors[col] =
                mul(alpha, conjugate_if(a->conjugate_b, get(along(b, first + col, a->b.col_step))));
        for (k_int i = entries.first; i < entries.first + entries.count; i++) {
            value v = conjugate_if(a->conjugate_a, get(along(a->a.values, i, SIZE)));
            k_address c = address_in(a->c, (struct place){0, column_at(&a->a, 0, i), first});
            for (k_int col = 0; col < width; col++)
                *AT(value, along(c, col, a->c.col_step)) += mul(v, factors[col]);
        }
    }
}

SPECIALISED void scatter_matrix(struct k_product a, value alpha) {
    if (a.a.layout == K_COO)
        for (k_int i = 0; i < a.a.count; i++)
            scatter_entries(&a, alpha, index_at(a.a.offsets, i) - a.a.base, (struct range){i, 1});
    else
        for (k_int row = 0; row < a.a.rows; row++)
            scatter_entries(&a, alpha, row, range_of(a.a.offsets, row, a.a.base));
}

static void scatter(const struct k_product *product) {
    value alpha = value_of(product->alpha);
    for (k_int m = 0; m < product->batch && alpha != 0; m++) {
        struct k_product a = matrix_of_batch(product, m);
        /* The same calls, with what is known as constants. */
        if (a.cols == 1 && !a.a.indices.wide && a.c.row_step == SIZE) {
            a.cols = 1;
            a.c.row_step = SIZE;
            a.a.offsets.wide = a.a.indices.wide = 0;
            scatter_matrix(a, alpha);
        } else if (a.c.col_step == SIZE) {
            a.c.col_step = SIZE;
            scatter_matrix(a, alpha);
        } else {
            scatter_matrix(a, alpha);
        }
    }
}
