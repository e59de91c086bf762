#include "host/spgemm.h"
#include "host/descriptors.h"
#include <stdlib.h>
#include <string.h>

bool csl_host_grow_numbering(struct numbering *n, size_t capacity) {
    free(n->slots);
    n->slots = calloc(capacity, sizeof *n->slots);
    n->capacity = capacity;
    return n->slots;
}

static bool take_in_order(const int *numbered, size_t count, const struct keyed *order, int *cols) {
    int last = -1;
    for (size_t i = 0; i < count; i++) {
        cols[i] = numbered[order[i].position];
        if (cols[i] < last)
            return false;
        last = cols[i];
    }
    return true;
}

void csl_host_order_row(const int *numbered, size_t count, size_t ordered, struct keyed *order,
                        int *cols) {
    if (count == ordered && take_in_order(numbered, count, order, cols))
        return;
    for (size_t i = 0; i < count; i++)
        order[i] = (struct keyed){numbered[i], (int)i};
    const struct keyed *sorted = csl_host_sort(order, order + count, count);
    for (size_t i = 0; i < count; i++) {
        order[i] = sorted[i];
        cols[i] = sorted[i].key;
    }
}

/* Writes each row's length in place of its end. */
static void count_rows(const void *job, struct share share) {
    const struct spgemm p = *(const struct spgemm *)job;
    const int *a_offsets = AT(const int, p.a.offsets.at);
    const int *a_cols = AT(const int, p.a.indices.at);
    const int *b_offsets = AT(const int, p.b.offsets.at);
    const int *b_cols = AT(const int, p.b.indices.at);
    struct span rows = csl_host_rows_of(share, p.a.offsets, p.a.rows);
    struct numbering n = {0};
    for (k_int row = rows.first; row < rows.end && n.last <= INT32_MAX; row++) {
        k_int products = 0;
        int end = a_offsets[row + 1];
        for (int i = a_offsets[row]; i < end; i++)
            products += b_offsets[a_cols[i] + 1] - b_offsets[a_cols[i]];
        if (!begin_row(&n, products, p.cols)) {
            *p.failure = NV_CUSPARSE_STATUS_ALLOC_FAILED;
            break;
        }
        for (int i = a_offsets[row]; i < end; i++)
            for (int k = b_offsets[a_cols[i]], past = b_offsets[a_cols[i] + 1]; k < past; k++)
                number_of_column(&n, b_cols[k]);
        AT(int, p.c.offsets.at)[row + 1] = (int)(n.last - n.before);
    }
    if (n.last > INT32_MAX)
        *p.failure = NV_CUSPARSE_STATUS_NOT_SUPPORTED;
    free(n.slots);
}

static int run_pass(void *handle, void (*pass)(const void *job, struct share share),
                    const void *alpha, const struct sparse *A, const struct sparse *B,
                    const struct sparse *C) {
    atomic_int failure = 0;
    const struct spgemm job = {
        A->a, B->a, C->a, B->cols, csl_host_scalar(handle, alpha, A->a.type), &failure};
    double products = (double)A->a.count * (double)B->a.count / (double)B->a.rows;
    csl_host_wait(stream_of(handle));
    csl_host_share_out(products + (double)A->a.rows, pass, &job);
    return failure;
}

static int count(void *handle, int op_a, int op_b, const void *alpha, void *A, void *B,
                 const void *beta, void *C, int type, int algorithm, void *state, size_t *bytes,
                 void *workspace) {
    if (!workspace)
        return 0;
    int failure = run_pass(handle, count_rows, alpha, A, B, C);
    if (failure)
        return failure;
    struct k_rows *c = &((struct sparse *)C)->a;
    int *offsets = AT(int, c->offsets.at);
    k_int sum = offsets[0] = 0;
    for (k_int row = 1; row <= c->rows; row++)
        offsets[row] = (int)(sum += offsets[row]);
    c->count = sum;
    return sum < INT32_MAX ? 0 : NV_CUSPARSE_STATUS_NOT_SUPPORTED;
}

static int fill(void *handle, int op_a, int op_b, const void *alpha, void *A, void *B,
                const void *beta, void *C, int type, int algorithm, void *state) {
    return run_pass(handle, arithmetic_of(csl_host_type(type))->fill_product, alpha, A, B, C);
}

const struct csl_provided csl_host_spgemm[] = {
    PROVIDES(cusparseSpGEMM_createDescr, csl_host_create_handle),
    PROVIDES(cusparseSpGEMM_destroyDescr, csl_host_destroy),
    SUCCEEDS(cusparseSpGEMM_workEstimation),
    SUCCEEDS(cusparseSpGEMM_estimateMemory),
    PROVIDES(cusparseSpGEMM_compute, count),
    PROVIDES(cusparseSpGEMM_copy, fill),
    {0},
};
