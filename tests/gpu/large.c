#include "gpu/large.h"

struct csr random_csr(csl_type type, enum pattern pattern, int64_t rows, int64_t cols,
                      int64_t width) {
    int64_t long_width = cols / 4;
    size_t room = sizeof(number) * (size_t)(rows * width + (rows / 1000 + 1) * long_width);
    struct csr m = {rows,          cols,         0, scratch(sizeof(number) * (size_t)(rows + 1)),
                    scratch(room), scratch(room)};
    for (int64_t i = 0; i < rows; i++) {
        int64_t count = pattern == SKEWED && i % 1000 == 0 ? long_width : width;
        for (int64_t k = 0; k < count; k++) {
            int64_t j =
                pattern == BAND ? i + k - width / 2 : k * (cols / count) + below(cols / count);
            if (j < 0 || j >= cols)
                continue;
            m.columns[m.nnz] = (double)j;
            m.values[m.nnz++] = random_number(type);
        }
        m.offsets[i + 1] = (double)m.nnz;
    }
    return m;
}

csl_spmat *put_csr(struct csr m, csl_type type, csl_type index_type) {
    const csl_spmat_fields f = {CSL_CSR,
                                m.rows,
                                m.cols,
                                m.nnz,
                                .offsets = upload(index_type, m.offsets, m.rows + 1, 0),
                                .indices = upload(index_type, m.columns, m.nnz, 0),
                                .values = upload(type, m.values, m.nnz, 0),
                                .skip_structure_check = vouches()};
    note(" {%s %ldx%ld nnz%ld %s}", csl_type_name(type), m.rows, m.cols, m.nnz,
         csl_type_name(index_type));
    csl_spmat *matrix;
    MUST(csl_spmat_create(gpu, &f, &matrix));
    return keep(matrix);
}

struct csr random_large(csl_type type, bool square) {
    int64_t width = ONE_OF(int, 1, 3, 9, 33, 110);
    int64_t rows = 500 + below(150000 / (width + 10));
    int64_t cols = square ? rows : 500 + below(5000);
    enum pattern pattern = (enum pattern)below(3);
    note(" pattern%d", pattern);
    return random_csr(type, pattern, rows, cols, width);
}

static number *numbers(int64_t count) {
    return scratch(sizeof(number) * (size_t)count);
}

struct csr random_overlong(csl_type type) {
    int64_t rows = ONE_OF(int, 9, 200, 3000);
    struct csr m = {rows, 2 + below(4), 0, numbers(rows + 1), numbers(2 * rows), numbers(2 * rows)};
    for (int64_t i = 0, long_row = below(rows); i < rows; m.offsets[++i] = (double)m.nnz) {
        for (int64_t k = 0; k < (i == long_row ? rows : 1); k++, m.nnz++) {
            m.columns[m.nnz] = (double)below(m.cols);
            m.values[m.nnz] = random_number(type);
        }
    }
    return m;
}

int64_t *csr_rows(struct csr m) {
    int64_t *rows = scratch(sizeof *rows * (size_t)m.nnz);
    for (int64_t k = 0, row = 0; k < m.nnz; rows[k++] = row)
        while (creal(m.offsets[row + 1]) <= (double)k)
            row++;
    return rows;
}

/* The offsets of entries with these rows, once they are in order. */
static number *offsets_of(const number *rows, int64_t nnz, int64_t row_count) {
    number *offsets = numbers(row_count + 1);
    for (int64_t k = 0; k < nnz; k++)
        offsets[(int64_t)creal(rows[k]) + 1] += 1;
    for (int64_t i = 0; i < row_count; i++)
        offsets[i + 1] += offsets[i];
    return offsets;
}

struct csr csr_op(struct csr m, csl_op op) {
    if (op == CSL_OP_NONE)
        return m;
    struct csr t = {m.cols,         m.rows,        m.nnz, offsets_of(m.columns, m.nnz, m.cols),
                    numbers(m.nnz), numbers(m.nnz)};
    const int64_t *rows = csr_rows(m);
    int64_t *filled = scratch(sizeof *filled * (size_t)t.rows);
    for (int64_t k = 0; k < m.nnz; k++) {
        int64_t col = (int64_t)creal(m.columns[k]);
        int64_t to = (int64_t)creal(t.offsets[col]) + filled[col]++;
        t.columns[to] = (double)rows[k];
        t.values[to] = op == CSL_OP_TRANSPOSE ? m.values[k] : conj(m.values[k]);
    }
    return t;
}

static number *shifted(const number *indices, int64_t count, int by) {
    number *result = numbers(count);
    for (int64_t i = 0; i < count; i++)
        result[i] = indices[i] + by;
    return result;
}

static csl_buffer *put_array(csl_type type, const number *values, int64_t count) {
    int64_t offset = one_in(4) ? 1 + below(3) : 0;
    note(" off%ld", offset);
    return upload(type, values, count, offset);
}

csl_spmat *put_large(struct csr m, csl_type type, csl_format format) {
    csl_type index = one_in(3) ? CSL_I64 : CSL_I32;
    csl_spmat_fields f = {format, m.rows, m.cols, m.nnz, .base = one_in(3)};
    note(" {format%d %s %ldx%ld nnz%ld %s base%d", format, csl_type_name(type), m.rows, m.cols,
         m.nnz, csl_type_name(index), f.base);
    m = csr_op(m, format == CSL_CSC ? CSL_OP_TRANSPOSE : CSL_OP_NONE);
    if (format == CSL_COO) {
        const int64_t *rows = csr_rows(m);
        number *listed = numbers(m.nnz);
        for (int64_t k = 0; k < m.nnz; k++)
            listed[k] = (double)(rows[k] + f.base);
        f.row_indices = put_array(index, listed, m.nnz);
    } else {
        f.offsets = put_array(index, shifted(m.offsets, m.rows + 1, f.base), m.rows + 1);
    }
    f.indices = put_array(index, shifted(m.columns, m.nnz, f.base), m.nnz);
    f.values = put_array(type, m.values, m.nnz);
    note("}");
    f.skip_structure_check = vouches();
    csl_spmat *matrix;
    MUST(csl_spmat_create(gpu, &f, &matrix));
    return keep(matrix);
}

struct csr get_large(csl_spmat *matrix) {
    csl_spmat_fields f = csl_spmat_get(matrix);
    bool by_columns = f.format == CSL_CSC;
    struct csr m = {by_columns ? f.cols : f.rows, by_columns ? f.rows : f.cols, f.nnz,
                    .columns = shifted(download(f.indices), f.nnz, -f.base),
                    .values = download(f.values)};
    if (f.format == CSL_COO) {
        const number *rows = shifted(download(f.row_indices), f.nnz, -f.base);
        for (int64_t k = 0; k < f.nnz; k++)
            EXPECT(creal(rows[k]) >= (k ? creal(rows[k - 1]) : 0) &&
                   creal(rows[k]) < (double)m.rows);
        m.offsets = offsets_of(rows, f.nnz, m.rows);
    } else {
        m.offsets = shifted(download(f.offsets), m.rows + 1, -f.base);
    }
    EXPECT(m.offsets[0] == 0 && m.offsets[m.rows] == (double)m.nnz);
    const int64_t *rows = csr_rows(m);
    for (int64_t k = 0; k < m.nnz; k++) {
        double least = k && rows[k] == rows[k - 1] ? creal(m.columns[k - 1]) + 1 : 0;
        EXPECT(creal(m.columns[k]) >= least && creal(m.columns[k]) < (double)m.cols);
    }
    return csr_op(m, by_columns ? CSL_OP_TRANSPOSE : CSL_OP_NONE);
}

struct dense_layout skewed_layout(csl_type type) {
    struct dense_layout layout = random_layout(type);
    layout.offset = below(3);
    return layout;
}

struct host csr_product(number alpha, struct csr a, csl_op op, struct host b, number beta,
                        struct host c) {
    struct host result = host_zeros(op ? a.cols : a.rows, b.cols);
    const int64_t *rows = csr_rows(a);
    for (int64_t k = 0; k < a.nnz; k++) {
        int64_t row = rows[k];
        int64_t col = (int64_t)creal(a.columns[k]);
        number value = alpha * (op == CSL_OP_CONJUGATE_TRANSPOSE ? conj(a.values[k]) : a.values[k]);
        for (int64_t j = 0; j < b.cols; j++)
            AT(result, op ? col : row, j) += value * AT(b, op ? row : col, j);
    }
    for (int64_t i = 0; beta != 0 && i < result.rows * result.cols; i++)
        result.at[i] += beta * c.at[i];
    return result;
}
