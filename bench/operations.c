#include "operations.h"

const double one = 1;
const double zero = 0;

void print_row(const char *name, const struct bench *b, const double times[2]) {
    printf("%s\t%s\t%.2f\t%.2f\n", name, b->m->name, times[0], times[1]);
}

void compare(const char *name, struct bench *b, timed *direct, timed *ours) {
    enum { ROUNDS = 15, SHORT_MICROSECONDS = 200 };
    double times[2] = {0};
    double directs[ROUNDS];
    double ratios[ROUNDS];
    size_t rounds = 0;
    /* Short calls are noisy. */
    for (; rounds < ROUNDS && times[0] < SHORT_MICROSECONDS; rounds++) {
        time_each((timed *[]){direct, ours}, 2, b, times);
        directs[rounds] = times[0];
        ratios[rounds] = times[1] / times[0];
    }
    times[0] = median(directs, rounds);
    times[1] = times[0] * median(ratios, rounds);
    print_row(name, b, times);
}

static csl_dnvec *random_vector(int size, double **raw) {
    double *values = allocate((size_t)size, sizeof *values);
    for (int i = 0; i < size; i++)
        values[i] = random_unit();
    csl_dnvec *vector;
    MUST(csl_dnvec_from_host(gpu, CSL_ARRAY(values, size), &vector));
    free(values);
    *raw = address(csl_dnvec_values(vector));
    return vector;
}

static csl_dnmat *random_matrix(int rows) {
    double *raw;
    const csl_dnmat_fields f = {rows, 8, CSL_COLUMN_MAJOR,
                                .values = csl_dnvec_values(random_vector(8 * rows, &raw))};
    csl_dnmat *matrix;
    MUST(csl_dnmat_create(gpu, &f, &matrix));
    return matrix;
}

/* What the benchmarks allocate goes with the process. */
int main(void) {
    start_gpu();
    puts("operation\tmatrix\tdirect\tours");
    const size_t grids[] = {GRID_64, GRID_2048};
    for (size_t i = 0; i < COUNT(grids); i++) {
        const struct matrix *m = matrix_at(grids[i]);
        struct bench b = {m, m->rows, m->nnz, upload_matrix(m, CSL_F64, CSL_I32)};
        b.x = random_vector(b.n, &b.xs);
        b.y = random_vector(b.n, &b.ys);
        b.z = random_vector(b.n, &b.zs);
        b.B = random_matrix(b.n);
        b.C = random_matrix(b.n);
        b.a_d = direct_spmat(b.A);
        b.x_d = direct_dnvec(csl_dnvec_values(b.x), b.n);
        b.y_d = direct_dnvec(csl_dnvec_values(b.y), b.n);
        b.b_d = direct_dnmat(b.B);
        b.c_d = direct_dnmat(b.C);
        compare_repeated(&b);
        compare_making(&b);
        compare_solver(&b);
    }
    for (size_t which = GRID_3D; which <= UNIFORM; which++) {
        const struct matrix *m = matrix_at(which);
        compare_transposing(
            &(struct bench){m, m->rows, m->nnz, upload_matrix(m, CSL_F64, CSL_I32)});
    }
    compare_steps();
    return 0;
}
