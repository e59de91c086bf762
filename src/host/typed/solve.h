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

/* Whether the next entry is further than this from the diagonal. Unless that is taken for 1, each
 * row has an entry there. */
SPECIALISED bool is_beyond(const struct solve *s, struct way w, k_int row, int distance) {
    return (!s->unit || w.at != w.end) &&
           index_at(s->a.indices, w.at) * w.step < (row + s->a.base) * w.step - distance;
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

/* The reciprocal does not wait for the rows before, and multiplying by it is quicker. */
static inline value divide(value sum, value pivot) {
    real size = real_part(pivot) * real_part(pivot);
    if (__builtin_expect(!is_complex(TYPE) && size > (real)0x1p-120 && size < (real)0x1p120, 1))
        return mul(sum, 1 / real_part(pivot));
    return sum / pivot;
}

SPECIALISED void solve_by_rows(const struct solve *s, value alpha, int width) {
    value last[SOLVED_AT_ONCE] = {0};
    for (k_int done = 0; done < s->a.rows; done++) {
        k_int row = s->upper ? s->a.rows - 1 - done : done;
        struct way w = way_through(s, row);
        fetch_entries(&s->a, w.at + (s->upper ? -STREAM_AHEAD : STREAM_AHEAD));
        value sums[SOLVED_AT_ONCE];
        IN_REGISTERS (col, width)
            sums[col] = right_side(s, alpha, row, col);
        for (; is_beyond(s, w, row, 1); w.at += w.step)
            IN_REGISTERS (col, width)
                sums[col] -= mul(coefficient(s, w.at), *unknown(s, column_at(&s->a, 0, w.at), col));
        if (is_beyond(s, w, row, 0)) {
            IN_REGISTERS (col, width)
                sums[col] -= mul(coefficient(s, w.at), last[col]);
            w.at += w.step;
        }
        IN_REGISTERS (col, width) {
            last[col] = s->unit ? sums[col] : divide(sums[col], coefficient(s, w.at));
            *unknown(s, row, col) = last[col];
        }
    }
}

/* A stored row is a column of the transpose, and is taken off the rows still to come. */
SPECIALISED void solve_by_columns(const struct solve *s, value alpha, int width) {
    value owed[SOLVED_AT_ONCE] = {0};
    for (k_int row = 0; row < s->a.rows; row++)
        IN_REGISTERS (col, width)
            *unknown(s, row, col) = right_side(s, alpha, row, col);
    for (k_int done = 0; done < s->a.rows; done++) {
        k_int row = s->upper ? done : s->a.rows - 1 - done;
        struct way w = way_through(s, row);
        fetch_entries(&s->a, w.at + (s->upper ? STREAM_AHEAD : -STREAM_AHEAD));
        struct way diagonal = w;
        value solved[SOLVED_AT_ONCE];
        if (!s->unit && column_at(&s->a, 0, w.end - w.step) == row)
            diagonal.at = w.end - w.step;
        while (!s->unit && is_beyond(s, diagonal, row, 0))
            diagonal.at += w.step;
        IN_REGISTERS (col, width) {
            value sum = *unknown(s, row, col) - owed[col];
            solved[col] = s->unit ? sum : divide(sum, coefficient(s, diagonal.at));
            *unknown(s, row, col) = solved[col];
            owed[col] = 0;
        }
        for (; is_beyond(s, w, row, 1); w.at += w.step)
            IN_REGISTERS (col, width)
                *unknown(s, column_at(&s->a, 0, w.at), col) -=
                    mul(coefficient(s, w.at), solved[col]);
        if (is_beyond(s, w, row, 0))
            IN_REGISTERS (col, width)
                owed[col] = mul(coefficient(s, w.at), solved[col]);
    }
}

SPECIALISED void solve_columns(struct solve s, int width) {
    if (s.transposed)
        solve_by_columns(&s, value_of(s.alpha), width);
    else
        solve_by_rows(&s, value_of(s.alpha), width);
}

SPECIALISED void solve_vector(struct solve s, bool upper, bool unit) {
    s.a.offsets.wide = s.a.indices.wide = s.a.base = 0;
    s.b.row_step = s.c.row_step = SIZE;
    s.upper = upper;
    s.unit = unit;
    solve_columns(s, 1);
}

static void solve_one(struct solve s) {
    if (s.a.indices.wide || s.a.base || s.b.row_step != SIZE || s.c.row_step != SIZE ||
        (s.upper && s.unit) || !IS_TUNED)
        solve_columns(s, 1);
    else if (s.unit)
        solve_vector(s, false, true);
    else if (s.upper)
        solve_vector(s, true, false);
    else
        solve_vector(s, false, false);
}

static void solve_share(const void *job, struct share share) {
    const struct solve *whole = job;
    struct span groups = span_of(share, K_PARTS(whole->cols, SOLVED_AT_ONCE));
    k_int end = smaller(groups.end * SOLVED_AT_ONCE, whole->cols);
    for (k_int col = groups.first * SOLVED_AT_ONCE, width; col < end; col += width) {
        struct solve s = *whole;
        s.b.at = along(s.b.at, col, s.b.col_step);
        s.c.at = along(s.c.at, col, s.c.col_step);
        width = IS_TUNED && end - col >= SOLVED_AT_ONCE ? SOLVED_AT_ONCE : 1;
        if (width == 1)
            solve_one(s);
        else
            solve_columns(s, SOLVED_AT_ONCE);
    }
}
