/* What f32, f64 and their complex types can do. */
#include "host/typed/factor.h"
#include "host/typed/floating.h"
#include "host/typed/gemm.h"
#include "host/typed/scatter.h"
#include "host/typed/solve.h"
#include "host/typed/spgemm.h"

#define STANDARD_ARITHMETIC                                                                        \
    FLOATING_ARITHMETIC, scatter, gemm_share, solve_share, spgemm_share, ic0, ilu0
