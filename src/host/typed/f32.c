#include "host/arithmetic.h"

#define TYPE K_F32
typedef float real;
typedef float value;
typedef float stored;

#include "host/typed/standard.h"

const struct arithmetic csl_host_f32 = {STANDARD_ARITHMETIC};
