#include "host/arithmetic.h"

#define TYPE K_F64
typedef double real;
typedef double value;
typedef double stored;

#include "host/typed/standard.h"

const struct arithmetic csl_host_f64 = {STANDARD_ARITHMETIC};
