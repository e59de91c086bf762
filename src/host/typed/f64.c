#include "host/arithmetic.h"

#define TYPE K_F64
#define PACK_BYTES 16
typedef double real, value, stored;

#include "host/typed/standard.h"

const struct arithmetic csl_host_f64 = {STANDARD_ARITHMETIC};
