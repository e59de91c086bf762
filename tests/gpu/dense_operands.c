#include "gpu/operands.h"

enum { MARGIN = 16 };

csl_buffer *upload(csl_type type, const number *values, int64_t count, int64_t offset) {
    void *bytes = scratch(csl_type_size(type) * (size_t)(offset + count));
    for (int64_t i = 0; i < count; i++)
        encode(type, bytes, offset + i, values[i]);
    csl_buffer *whole;
    csl_buffer *view;
    MUST(csl_buffer_from_host(gpu, csl_array_of(type, bytes, offset + count), &whole));
    MUST(csl_buffer_view(keep(whole), offset, count, &view));
    return keep(view);
}

number *download(csl_buffer *buffer) {
    csl_type type = csl_buffer_type(buffer);
    int64_t count = csl_buffer_count(buffer);
    void *bytes = scratch(csl_type_size(type) * (size_t)count);
    number *values = scratch(sizeof *values * (size_t)count);
    MUST(csl_buffer_download(gpu, buffer, csl_array_of(type, bytes, count)));
    for (int64_t i = 0; i < count; i++)
        values[i] = decode(type, bytes, i);
    return values;
}

int64_t random_offset(void) {
    return one_in(4) ? 1 + 2 * below(2) : 0;
}

csl_scalar random_scalar(csl_type type, number value) {
    bool on_device = one_in(4);
    note(" %g%s", creal(value), on_device ? "(device)" : "");
    if (on_device)
        return csl_on_device(upload(type, &value, 1, random_offset()));
    return csl_complex(creal(value), cimag(value));
}

struct dense_layout vector_layout(csl_type type) {
    return (struct dense_layout){type, CSL_COLUMN_MAJOR, .offset = random_offset(),
                                 .batch_count = 1};
}

struct dense_layout random_layout(csl_type type) {
    struct dense_layout layout = vector_layout(type);
    layout.order = (csl_order)below(2);
    layout.padding = one_in(3) ? 1 + below(4) : 0;
    return layout;
}

static csl_dnmat_fields fields_of(struct host shape, struct dense_layout layout) {
    bool by_rows = layout.order == CSL_ROW_MAJOR;
    int64_t ld = (by_rows ? shape.cols : shape.rows) + layout.padding;
    ld += !ld;
    return (csl_dnmat_fields){shape.rows,
                              shape.cols,
                              layout.order,
                              ld,
                              NULL,
                              layout.batch_count,
                              ld * (by_rows ? shape.rows : shape.cols) + layout.gap};
}

/* The whole buffer's contents. */
static number *image_of(const struct host *matrices, struct dense_layout layout, int64_t *count) {
    csl_dnmat_fields f = fields_of(matrices[0], layout);
    *count = 2 * (int64_t)MARGIN + layout.offset + f.batch_stride * f.batch_count;
    number *image = scratch(sizeof *image * (size_t)*count);
    for (int64_t i = 0; i < *count; i++)
        image[i] = NAN;
    for (int64_t batch = 0; batch < f.batch_count; batch++) {
        number *first = image + MARGIN + layout.offset + batch * f.batch_stride;
        EACH_ELEMENT(matrices[batch], i, j) {
            first[f.order == CSL_ROW_MAJOR ? i * f.ld + j : j * f.ld + i] =
                AT(matrices[batch], i, j);
        }
    }
    return image;
}

struct dense put_dense(const struct host *matrices, struct dense_layout layout) {
    int64_t count;
    const number *image = image_of(matrices, layout, &count);
    csl_dnmat_fields f = fields_of(matrices[0], layout);
    note(" [%s %ldx%ld %s pad%ld off%ld", csl_type_name(layout.type), f.rows, f.cols,
         f.order == CSL_ROW_MAJOR ? "row" : "col", layout.padding, layout.offset);
    note(" x%ld]", f.batch_count);
    struct dense dense = {layout, upload(layout.type, image, count, 0)};
    MUST(csl_buffer_view(dense.whole, MARGIN + layout.offset, f.batch_stride * f.batch_count,
                         &f.values));
    keep(f.values);
    MUST(csl_dnmat_create(gpu, &f, &dense.matrix));
    keep(dense.matrix);
    if (f.cols == 1 && f.order == CSL_COLUMN_MAJOR)
        MUST(csl_dnvec_create(gpu, f.rows, f.values, &dense.vector));
    keep(dense.vector);
    return dense;
}

struct host get_dense(struct dense dense) {
    csl_dnmat_fields f = csl_dnmat_get(dense.matrix);
    const number *image = download(f.values);
    struct host matrix = host_zeros(f.rows, f.cols);
    EACH_ELEMENT(matrix, i, j) {
        AT(matrix, i, j) = image[f.order == CSL_ROW_MAJOR ? i * f.ld + j : j * f.ld + i];
    }
    return matrix;
}

void expect_dense(struct dense dense, const struct host *wanted) {
    int64_t count;
    csl_type type = dense.layout.type;
    const number *image = image_of(wanted, dense.layout, &count);
    const number *got = download(dense.whole);
    for (int64_t i = 0; i < count; i++) {
        bool outside = isnan(creal(image[i]));
        if (outside && !isnan(creal(got[i])) && !(type >= CSL_I8 && got[i] == 99))
            fail_case("padding at %ld was overwritten", i - MARGIN - dense.layout.offset);
        if (!outside && !is_close(type, got[i], image[i]))
            fail_case("element %ld is %g%+gi, not %g%+gi", i - MARGIN - dense.layout.offset,
                      creal(got[i]), cimag(got[i]), creal(image[i]), cimag(image[i]));
    }
}

void expect_equal(csl_type type, struct host got, struct host wanted) {
    EXPECT(got.rows == wanted.rows && got.cols == wanted.cols);
    EACH_ELEMENT(got, i, j) {
        if (!is_close(type, AT(got, i, j), AT(wanted, i, j)))
            fail_case("(%ld, %ld) is %g%+gi, not %g%+gi", i, j, creal(AT(got, i, j)),
                      cimag(AT(got, i, j)), creal(AT(wanted, i, j)), cimag(AT(wanted, i, j)));
    }
}
