#include "gpu/model.h"

#include <math.h>

int pattern_offsets[N + 1];
int pattern_columns[NNZ];

void make_pattern(void) {
    int count = 0;
    for (int row = 0; row < N; row++) {
        if (row > 1)
            pattern_columns[count++] = row * 7 % (row - 1);
        if (row > 0)
            pattern_columns[count++] = row - 1;
        pattern_columns[count++] = row;
        pattern_offsets[row + 1] = count;
    }
}

int64_t element_count(int operand) {
    if (operand < VECTOR || operand == SHARED)
        return NNZ;
    return operand < MATRIX ? N : N * WIDTH;
}

int sparse_operand(enum kind kind) {
    if (kind == COPY || kind == AXPY)
        return -1;
    if (kind == SPMV_SHARED)
        return SHARED;
    return kind == SPMV_SAMPLED || kind == SDDMM ? SAMPLED : FACTOR;
}

bool takes_vectors(enum kind kind) {
    return kind != SPMM && kind != SPMM_T && kind != SPSM && kind != SDDMM && kind != SPMM_OP;
}

#define EACH_ENTRY()                                                                               \
    for (int row = 0; row < N; row++)                                                              \
        for (int k = pattern_offsets[row]; k < pattern_offsets[row + 1]; k++)

static void apply_to_column(struct step s, const double *a, const double *x, double *y) {
    bool solves = s.kind == SPSV || s.kind == SPSM;
    bool transposes = s.kind == SPMV_T || s.kind == SPMM_T;
    for (int i = 0; i < N; i++)
        y[i] = solves ? s.alpha * x[i] : s.beta * y[i] + (a ? 0 : s.alpha * x[i]);
    if (!a)
        return;
    EACH_ENTRY () {
        int column = pattern_columns[k];
        if (solves)
            y[row] = column == row ? y[row] / a[k] : y[row] - a[k] * y[column];
        else
            y[transposes ? column : row] += s.alpha * a[k] * x[transposes ? row : column];
    }
}

void apply_step(struct model *model, struct step s) {
    int sparse = sparse_operand(s.kind);
    double *a = sparse < 0 ? NULL : model->values[sparse];
    const double *x = model->values[s.in];
    double *y = model->values[s.out];
    if (s.kind == SDDMM) {
        EACH_ENTRY () {
            a[k] *= s.beta;
            for (int j = 0; j < WIDTH; j++)
                a[k] += s.alpha * x[j * N + row] * y[j * N + pattern_columns[k]];
        }
    }
    for (int64_t j = 0; s.kind != SDDMM && j < element_count(s.in); j += N)
        apply_to_column(s, a, x + j, y + j);
    for (int i = 0; i < MOST_ELEMENTS; i++)
        model->largest = fmax(model->largest, fabs((s.kind == SDDMM ? a : y)[i]));
}
