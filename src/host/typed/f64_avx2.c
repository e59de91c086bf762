#include "host/arithmetic.h"

#define TYPE K_F64
#define PACK_BYTES 32
typedef double real, value, stored;

#include "host/typed/standard.h"

const struct arithmetic csl_host_f64_avx2 = {STANDARD_ARITHMETIC};
