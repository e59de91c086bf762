/* Conjugate gradients with an IC(0) preconditioner, on whichever device the context has. */
#ifndef CG_H
#define CG_H

#include <csl/csl.h>

/* A x = b, for a symmetric positive definite A in sorted CSR. */
struct system {
    int size;
    const int *offsets, *columns;
    const double *values, *b;
    double tolerance; /* on the residual's norm */
    int most_iterations;
};

/* Fills x, and returns the number of iterations. On failure that is -1, and csl_last_error() says
 * why. */
int solve(csl_context *context, const struct system *system, double *x);

#endif
