#include "host/arithmetic.h"

#define TYPE K_C32
typedef float real;
typedef float _Complex value;
typedef float _Complex stored;

#include "host/typed/standard.h"

const struct arithmetic csl_host_c32 = {STANDARD_ARITHMETIC};
