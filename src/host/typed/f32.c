#include "host/arithmetic.h"

#define TYPE K_F32
#define PACK_BYTES 16
typedef float real, value, stored;

#include "host/typed/standard.h"

const struct arithmetic csl_host_f32 = {STANDARD_ARITHMETIC};
