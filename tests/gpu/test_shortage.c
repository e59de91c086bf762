/* On a card that is nearly full, each operation is right or says so, and works once there is room.
 * It fills the card, so nothing else may run beside it. */
#include "gpu/driver.h"
#include "gpu/large.h"

#include <stdlib.h>

enum { ROWS = 200000, OPERATIONS = 8, MOST_PIECES = 256 };

static void *pieces[MOST_PIECES];
static size_t piece_count;

static void fill_until(size_t mebibytes) {
    for (size_t size = (size_t)8 << 30; size >= 2 << 20 && piece_count < MOST_PIECES;) {
        if (free_device_memory() >= (mebibytes << 20) + size &&
            RAW(cuMemAlloc_v2, WORD(&pieces[piece_count]), size) == 0)
            piece_count++;
        else
            size /= 2;
    }
}

static void free_pieces(size_t kept) {
    while (piece_count > kept)
        DRIVER(cuMemFree_v2, WORD(pieces[--piece_count]));
}

/* Each leaves a multiple of x in y, given A = 4 I. */
static csl_status operate(int which, csl_spmat *A, csl_dnvec *x, csl_dnvec *y, void **made) {
    const csl_scalar one = csl_real(1);
    const csl_scalar zero = csl_real(0);
    const csl_product_options transposed = {CSL_OP_TRANSPOSE};
    csl_spmat **matrix = (csl_spmat **)made;
    csl_status status;
    switch (which) {
    case 0: return csl_spmv(gpu, one, A, x, zero, y, &transposed);
    case 1: return csl_spsv(gpu, one, A, x, y, NULL);
    case 2:
        status = csl_spmv_plan(gpu, A, x, y, &transposed, (csl_plan **)made);
        return status ? status : csl_spmv_run(*made, one, NULL, zero, NULL);
    case 3:
        status = csl_blas_create(gpu, NULL, (csl_blas **)made);
        return status ? status : csl_blas_copy(*made, x, y, NULL);
    case 4: status = csl_spgemm(gpu, one, A, A, NULL, matrix); break;
    case 5: status = csl_ilu0(gpu, A, matrix); break;
    case 6: status = csl_ic0(gpu, A, matrix); break;
    default: status = csl_spmat_transpose(gpu, A, CSL_OP_TRANSPOSE, matrix);
    }
    return status ? status : csl_spmv(gpu, one, *matrix, x, zero, y, NULL);
}

/* How many ran short. */
static int try_each(csl_spmat *A, csl_dnvec *x, csl_dnvec *y, double *got) {
    static const double factors[OPERATIONS] = {4, 0.25, 4, 1, 16, 4, 2, 4};
    int shortages = 0;
    for (int i = 0, first = (int)below(OPERATIONS); i < OPERATIONS; i++) {
        int which = (first + i) % OPERATIONS;
        void *made = NULL;
        csl_status status = operate(which, A, x, y, &made);
        csl_release(made);
        shortages += status == CSL_ERR_NO_DEVICE_MEMORY;
        if (status == CSL_ERR_NO_DEVICE_MEMORY)
            continue;
        MUST(status || csl_dnvec_to_host(gpu, y, CSL_ARRAY(got, ROWS)));
        for (int row = 0; row < ROWS; row++)
            if (got[row] != factors[which] * row)
                fail_case("operation %d gave %g in row %d", which, got[row], row);
        MUST(csl_buffer_zero(gpu, csl_dnvec_values(y)));
    }
    return shortages;
}

/* Each case is a new process, so that no kernel is loaded yet. */
SWEEP(a_shortage_is_an_error_and_the_next_call_works, 3) {
    int *indices = scratch(sizeof(int) * (ROWS + 1));
    double *values = scratch(sizeof(double) * ROWS);
    csl_spmat *A;
    csl_dnvec *x;
    csl_dnvec *y;
    for (int i = 0; i < ROWS; i++) {
        indices[i + 1] = i + 1;
        values[i] = i;
    }
    MUST(csl_dnvec_from_host(gpu, CSL_ARRAY(values, ROWS), &x) ||
         csl_dnvec_zeros(gpu, CSL_F64, ROWS, &y));
    for (int i = 0; i < ROWS; i++)
        values[i] = 4;
    MUST(csl_csr_from_host(gpu, ROWS, ROWS, CSL_ARRAY(indices, ROWS + 1), CSL_ARRAY(indices, ROWS),
                           CSL_ARRAY(values, ROWS), &A) ||
         csl_context_bind(gpu));
    fill_until(400);
    size_t large_pieces = piece_count;
    int shortages = 0;
    for (size_t left = 0; left < 128; left += 2 + left / 4 + (size_t)below(3)) {
        note(" %zu", left);
        fill_until(left);
        shortages += try_each(A, x, y, values);
        free_pieces(large_pieces);
    }
    EXPECT(shortages > OPERATIONS && try_each(A, x, y, values) == 0);
    exit(0);
}

GPU_TESTS(T(a_shortage_is_an_error_and_the_next_call_works))
