/* Solves Poisson's equation on a grid, for a right-hand side whose solution is all ones. */
#include "cg.h"

#include <stdio.h>

enum { SIDE = 100, SIZE = SIDE * SIDE };

static int offsets[SIZE + 1];
static int columns[5 * SIZE];
static double values[5 * SIZE];
static double b[SIZE];
static double x[SIZE];

static void assemble(void) {
    int count = 0;
    for (int row = 0; row < SIZE; row++) {
        const int neighbours[] = {row - SIDE, row % SIDE ? row - 1 : -1, row,
                                  (row + 1) % SIDE ? row + 1 : -1, row + SIDE};
        for (int k = 0; k < 5; k++) {
            if (neighbours[k] < 0 || neighbours[k] >= SIZE)
                continue;
            columns[count] = neighbours[k];
            values[count] = neighbours[k] == row ? 4 : -1;
            b[row] += values[count++];
        }
        offsets[row + 1] = count;
    }
}

int main(void) {
    assemble();
    const struct system system = {SIZE, offsets, columns, values, b, 1e-9, 1000};
    csl_context *context;
    int iterations = -1;
    if (csl_context_create(&(csl_context_options){.device = CSL_DEVICE_ANY}, &context) == CSL_OK)
        iterations = solve(context, &system, x);
    const char *why_not_gpu = csl_context_why_not_gpu(context, NULL);
    const char *where = why_not_gpu ? "CPU" : "GPU";
    if (why_not_gpu)
        printf("No GPU is used, since %s\n", why_not_gpu);
    csl_release(context);
    if (iterations < 0) {
        fprintf(stderr, "%s\n", csl_last_error());
        return 1;
    }

    bool right = true;
    for (int i = 0; i < SIZE; i++)
        right = right && x[i] > 1 - 1e-7 && x[i] < 1 + 1e-7;
    printf("Solved on the %s in %d iterations: %s\n", where, iterations, right ? "right" : "WRONG");
    return !right;
}
