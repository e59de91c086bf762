/* SpMV and SpMM through plans and one-call forms, beside cuSPARSE's default and its best. Prints
 * one row of tab-separated values for each case; report.py sums them up. Arguments name the sets to
 * run. */
#include "product.h"

#include <math.h>
#include <string.h>

struct trial {
    struct product p;
    csl_product_options options;
    struct direct usual, best;
    csl_plan *plan, *borrowing;
};

static char **wanted_sets;

static bool is_wanted(const char *set) {
    for (char **name = wanted_sets; *name; name++)
        if (strcmp(*name, set) == 0)
            return true;
    return !*wanted_sets;
}

static csl_plan *plan_for(const struct trial *t, csl_spmat *A) {
    csl_plan *plan;
    MUST(t->p.x ? csl_spmv_plan(gpu, A, t->p.x, t->p.y, &t->options, &plan)
                : csl_spmm_plan(gpu, A, t->p.B, t->p.C, &t->options, &plan));
    return plan;
}

static void run(const struct trial *t, csl_plan *plan) {
    MUST(t->p.x ? csl_spmv_run(plan, csl_real(1), NULL, csl_real(0), NULL)
                : csl_spmm_run(plan, csl_real(1), NULL, csl_real(0), NULL));
}

#define WAY(name)                                                                                  \
    static void name##_of(struct trial *t);                                                        \
    static void name(void *trial) {                                                                \
        name##_of(trial);                                                                          \
    }                                                                                              \
    static void name##_of(struct trial *t)

WAY(usual) {
    call_direct(&t->usual);
}

WAY(best) {
    call_direct(&t->best);
}

WAY(planned) {
    run(t, t->plan);
}

WAY(borrowed) {
    run(t, t->borrowing);
}

WAY(changing) {
    csl_buffer_changed(csl_spmat_values(t->p.forms->A));
    run(t, t->plan);
}

WAY(from_scratch) {
    struct direct d = {&t->p, t->p.forms->A, t->options.op_a};
    MUST(!open_direct(&d));
    call_direct(&d);
    close_direct(&d);
}

/* The direct code waits in cudaFree, so this waits too. A matrix keeps nothing from a call, so
 * every call is like its first. */
WAY(one_call) {
    const struct product *p = &t->p;
    MUST(p->x ? csl_spmv(gpu, csl_real(1), p->forms->A, p->x, csl_real(0), p->y, &t->options)
              : csl_spmm(gpu, csl_real(1), p->forms->A, p->B, csl_real(0), p->C, &t->options));
    if (t->usual.workspace)
        MUST(csl_context_synchronize(gpu));
}

static double time_planning(struct trial *t) {
    double samples[3];
    for (size_t i = 0; i < COUNT(samples); i++) {
        csl_release(t->plan);
        MUST(csl_context_synchronize(gpu));
        double start = microseconds();
        t->plan = plan_for(t, t->p.forms->A);
        MUST(csl_context_synchronize(gpu));
        samples[i] = microseconds() - start;
    }
    return median(samples, COUNT(samples));
}

static csl_plan *plan_on_borrowed_memory(const struct trial *t) {
    csl_spmat_fields f = csl_spmat_get(t->p.forms->A);
    csl_buffer **arrays[] = {&f.offsets, &f.row_indices, &f.indices, &f.values};
    for (size_t i = 0; i < COUNT(arrays); i++)
        if (*arrays[i])
            MUST(csl_buffer_borrow(gpu, address(*arrays[i]), csl_buffer_type(*arrays[i]),
                                   csl_buffer_count(*arrays[i]), NULL, arrays[i]));
    csl_spmat *A = matrix_owning(f);
    csl_plan *plan = plan_for(t, A);
    csl_release(A);
    return plan;
}

/* The faster of its algorithms; 0 where the release has none. */
static double time_spmv_op(const struct product *p) {
    double least = 0;
    for (int algorithm = 1; algorithm <= 2 && p->x; algorithm++) {
        struct direct d = {p, p->forms->rows, .algorithm = algorithm};
        double time = 0;
        if (open_spmv_op(&d)) {
            time_each((timed *[]){call_direct}, 1, &d, &time);
            check(p, call_direct, &d);
            least = least > 0 ? fmin(least, time) : time;
        }
        close_direct(&d);
    }
    return least;
}

static void measure(const char *set, const struct forms *forms, int n, csl_order order, int batch) {
    struct trial t = {make_product(forms, n, order, batch), {forms->op}};
    t.usual = (struct direct){&t.p, forms->A, forms->op};
    MUST(!open_direct(&t.usual));
    t.best = open_best(&t.p);
    double planning = time_planning(&t);
    t.borrowing = plan_on_borrowed_memory(&t);
    /* Changes come last, and apart, since they outlast their batch. */
    timed *ways[] = {usual, best, planned, borrowed, from_scratch, one_call, changing};
    bool in_full = strcmp(set, "headline") == 0 || strcmp(set, "unseen") == 0 || batch > 1;
    double times[COUNT(ways)] = {0};
    time_each(ways, in_full ? COUNT(ways) - 1 : 3, &t, times);
    for (size_t i = 1; i < (in_full ? COUNT(ways) : 3); i++)
        check(&t.p, ways[i], &t);
    if (in_full)
        time_each((timed *[]){changing}, 1, &t, &times[COUNT(ways) - 1]);
    const char *layout = order == CSL_ROW_MAJOR ? "SpMM row-major" : "SpMM column-major";
    char choice[256];
    printf("%s\t%s\t%s%s", set, forms->m->name, t.p.x ? "SpMV" : layout,
           forms->op ? ", transposed" : "");
    for (size_t i = 0; i < COUNT(ways); i++)
        printf("\t%.2f", times[i]);
    printf("\t%.0f\t%.2f\t%s %d\t%s\n", planning, in_full ? time_spmv_op(&t.p) : 0,
           t.best.A == forms->sliced ? "sliced" : "rows", t.best.algorithm,
           csl_describe(t.plan, choice, sizeof choice));
    close_direct(&t.usual);
    close_direct(&t.best);
    csl_release(t.plan);
    csl_release(t.borrowing);
    free_product(&t.p);
}

static void measure_products(const char *set, const struct forms *forms, int n) {
    if (!is_wanted(set))
        return;
    if (n == 32)
        measure(set, forms, 1, CSL_COLUMN_MAJOR, 1);
    measure(set, forms, n, CSL_ROW_MAJOR, 1);
    measure(set, forms, n, CSL_COLUMN_MAJOR, 1);
}

static void measure_widths(const struct forms *forms) {
    static const int widths[] = {2, 3, 8, 17, 33, 64, 256};
    for (size_t i = 0; i < COUNT(widths); i++) {
        char set[32];
        snprintf(set, sizeof set, "%d columns", widths[i]);
        measure_products(set, forms, widths[i]);
    }
}

static void measure_matrix(size_t which) {
    static const struct {
        const char *set;
        csl_type type, index_type;
    } kinds[] = {{"f32", CSL_F32, CSL_I32},
                 {"f16", CSL_F16, CSL_I32},
                 {"c32", CSL_C32, CSL_I32},
                 {"c64", CSL_C64, CSL_I32},
                 {"i64", CSL_F64, CSL_I64}};
    const char *set = which < BASELINES ? "headline" : which < UNSEEN ? "more" : "unseen";
    if (which >= BASELINES && !is_wanted(set))
        return;
    const struct matrix *m = matrix_at(which);
    struct forms forms = make_forms(m, CSL_OP_NONE, upload_matrix(m, CSL_F64, CSL_I32));
    measure_products(set, &forms, 32);
    if (which < BASELINES)
        measure_widths(&forms);
    if (is_wanted(set)) {
        struct matrix other = transposed(m);
        struct forms across = make_forms(&other, CSL_OP_TRANSPOSE, csl_retain(forms.A));
        measure_products(set, &across, 32);
        free_forms(&across);
        free_matrix(&other);
    }
    free_forms(&forms);
    for (size_t i = 0; i < COUNT(kinds) && which < BASELINES; i++) {
        if (!is_wanted(kinds[i].set))
            continue;
        forms = make_forms(m, CSL_OP_NONE, upload_matrix(m, kinds[i].type, kinds[i].index_type));
        measure_products(kinds[i].set, &forms, 32);
        free_forms(&forms);
    }
}

static csl_buffer *repeated(csl_buffer *one, int count) {
    int64_t length = csl_buffer_count(one);
    size_t bytes = csl_type_size(csl_buffer_type(one)) * (size_t)length;
    char *all = allocate((size_t)count, bytes);
    MUST(csl_buffer_download(gpu, one, csl_array_of(csl_buffer_type(one), all, length)));
    for (size_t i = 1; i < (size_t)count; i++)
        memcpy(all + i * bytes, all, bytes);
    csl_buffer *buffer;
    MUST(csl_buffer_from_host(gpu, csl_array_of(csl_buffer_type(one), all, length * count),
                              &buffer));
    free(all);
    return buffer;
}

/* Each of `matrices` has indices and values of its own. */
static void measure_batch(const char *name, csl_format format, int matrices, int n, int batch) {
    struct matrix m = *matrix_at(TINY);
    csl_spmat *rows = upload_matrix(&m, CSL_F64, CSL_I32);
    csl_spmat *one;
    MUST(csl_spmat_convert(gpu, rows, format, &one));
    csl_spmat_fields f = csl_spmat_get(one);
    csl_retain(f.offsets);
    f.row_indices = f.row_indices ? repeated(f.row_indices, matrices) : NULL;
    f.indices = repeated(f.indices, matrices);
    f.values = repeated(f.values, matrices);
    f.batch_count = matrices;
    f.indices_stride = f.values_stride = f.nnz;
    m.name = name;
    struct forms forms = make_forms(&m, CSL_OP_NONE, matrix_owning(f));
    measure("batches", &forms, n, CSL_COLUMN_MAJOR, batch);
    free_forms(&forms);
    csl_release(one);
    csl_release(rows);
}

/* For frameworks.py: rows and nnz, then the three arrays. */
static void dump(const char *folder, size_t which) {
    const struct matrix *m = matrix_at(which);
    char path[4096];
    snprintf(path, sizeof path, "%s/%zu %s.csr", folder, which, m->name);
    FILE *file = fopen(path, "we");
    MUST(!file);
    fwrite((int[]){m->rows, m->nnz}, sizeof(int), 2, file);
    fwrite(m->offsets, sizeof(int), (size_t)m->rows + 1, file);
    fwrite(m->columns, sizeof(int), (size_t)m->nnz, file);
    fwrite(m->values, sizeof(double), (size_t)m->nnz, file);
    MUST(ferror(file) || fclose(file));
}

int main(int argc, char **argv) {
    if (argc == 3 && strcmp(argv[1], "--dump") == 0) {
        for (size_t which = 0; which < BASELINES; which++)
            dump(argv[2], which);
        return 0;
    }
    wanted_sets = argv + 1;
    start_gpu();
    puts("set\tmatrix\tproduct\tdefault\tbest\tplan\tborrowed\tfrom_scratch\tone_"
         "call\tchanging\tplanning\tspmv_op\ttheirs\tchoice");
    for (size_t which = 0; which < TINY; which++)
        measure_matrix(which);
    if (is_wanted("batches")) {
        measure_batch("one matrix, 10,000 single columns", CSL_CSR, 1, 1, 10000);
        measure_batch("10,000 of CSR, 8 columns", CSL_CSR, 10000, 8, 10000);
        measure_batch("10,000 of COO, 8 columns", CSL_COO, 10000, 8, 10000);
        measure_batch("60,000 of CSR, 2 columns", CSL_CSR, 60000, 2, 60000);
    }
    return 0;
}
