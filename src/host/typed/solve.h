/* Triangular solves. A row of the solution mostly waits for the one before, so what it needs of
 * that one is handed on in registers. */
#include "host/typed/value.h"

enum { SOLVED_AT_ONCE = 4 };

/* A row's entries are walked towards the diagonal: forwards in the lower triangle, and backwards in
 * the upper. */
struct way {
    k_int at, end, step;
};

SPECIALISED struct way way_through(const struct solve *s, k_int row) {
    struct range r = range_of(s->a.offsets, row, s->a.base);
    if (s->upper)
        return (struct way){r.first + r.count - 1, r.first - 1, -1};
    return (struct way){r.first, r.first + r.count, 1};
}

/* How far the next entry is from the diagonal; 0 or less if there is none before that. */
SPECIALISED k_int distance(const struct solve *s, struct way w, k_int row) {
    return w.at == w.end ? 0 : (row - column_at(&s->a, 0, w.at)) * w.step;
}

SPECIALISED value coefficient(const struct solve *s, k_int position) {
    return conjugate_if(s->conjugate, get(along(s->a.values, position, SIZE)));
}

SPECIALISED value *unknown(const struct solve *s, k_int row, k_int col) {
    return AT(value, address_in(s->c, (struct place){0, row, col}));
}

SPECIALISED value right_side(const struct solve *s, value alpha, k_int row, k_int col) {
    return mul(alpha, get(address_in(s->b, (struct place){0, row, col})));
}

#define EACH_COLUMN(col) IN_REGISTERS for (int col = 0; (col) < width; (col)++)

SPECIALISED void solve_by_rows(const struct solve *s, value alpha, int width) {
    value last[SOLVED_AT_ONCE] = {0};
    for (k_int done = 0; done < s->a.rows; done++) {
        k_int row = s->upper ? s->a.rows - 1 - done : done;
        struct way w = way_through(s, row);
        value sums[SOLVED_AT_ONCE];
        EACH_COLUMN(col) sums[col] = right_side(s, alpha, row, col);
        for (; distance(s, w, row) > 1; w.at += w.step)
            EACH_COLUMN(col)
        sums[col] -= mul(coefficient(s, w.at), *unknown(s, column_at(&s->a, 0, w.at), col));
        if (distance(s, w, row) == 1) {
            EACH_COLUMN(col) sums[col] -= mul(coefficient(s, w.at), last[col]);
            w.at += w.step;
        }
        EACH_COLUMN(col) {
            last[col] = s->unit ? sums[col] : sums[col] / coefficient(s, w.at);
            *unknown(s, row, col) = last[col];
        }
    }
}

/* A stored row is a column of the transpose, and is taken off the rows still to come. */
SPECIALISED void solve_by_columns(const struct solve *s, value alpha, int width) {
    value owed[SOLVED_AT_ONCE] = {0};
    for (k_int row = 0; row < s->a.rows; row++)
        EACH_COLUMN(col) * unknown(s, row, col) = right_side(s, alpha, row, col);
    for (k_int done = 0; done < s->a.rows; done++) {
        k_int row = s->upper ? done : s->a.rows - 1 - done;
        struct way w = way_through(s, row);
        struct way diagonal = w;
        value solved[SOLVED_AT_ONCE];
        while (distance(s, diagonal, row) > 0)
            diagonal.at += w.step;
        EACH_COLUMN(col) {
            value sum = *unknown(s, row, col) - owed[col];
            solved[col] = s->unit ? sum : sum / coefficient(s, diagonal.at);
            *unknown(s, row, col) = solved[col];
            owed[col] = 0;
        }
        for (; distance(s, w, row) > 1; w.at += w.step)
            EACH_COLUMN(col)
        *unknown(s, column_at(&s->a, 0, w.at), col) -= mul(coefficient(s, w.at), solved[col]);
        if (w.at != diagonal.at)
            EACH_COLUMN(col) owed[col] = mul(coefficient(s, w.at), solved[col]);
    }
}

SPECIALISED void solve_columns(struct solve s, int width) {
    if (s.transposed)
        solve_by_columns(&s, value_of(s.alpha), width);
    else
        solve_by_rows(&s, value_of(s.alpha), width);
}

/* The same calls, with what is known as constants. */
static void solve_one(struct solve s) {
    if (s.a.indices.wide || s.b.row_step != SIZE || s.c.row_step != SIZE) {
        solve_columns(s, 1);
        return;
    }
    s.a.offsets.wide = s.a.indices.wide = 0;
    s.b.row_step = s.c.row_step = SIZE;
    if (s.upper) {
        s.upper = true;
        solve_columns(s, 1);
    } else {
        s.upper = false;
        solve_columns(s, 1);
    }
}

static void solve_share(const void *job, struct share share) {
    const struct solve *whole = job;
    struct span groups = span_of(share, K_PARTS(whole->cols, SOLVED_AT_ONCE));
    k_int end = smaller(groups.end * SOLVED_AT_ONCE, whole->cols);
    for (k_int col = groups.first * SOLVED_AT_ONCE, width; col < end; col += width) {
        struct solve s = *whole;
        s.b.at = along(s.b.at, col, s.b.col_step);
        s.c.at = along(s.c.at, col, s.c.col_step);
        width = end - col >= SOLVED_AT_ONCE ? SOLVED_AT_ONCE : 1;
        if (width == 1)
            solve_one(s);
        else
            solve_columns(s, SOLVED_AT_ONCE);
    }
}
