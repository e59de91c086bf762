#include "host/arithmetic.h"

#define TYPE K_C64
typedef double real;
typedef double _Complex value;
typedef double _Complex stored;

#include "host/typed/standard.h"

const struct arithmetic csl_host_c64 = {STANDARD_ARITHMETIC};
