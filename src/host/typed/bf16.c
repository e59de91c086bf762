#include "host/arithmetic.h"

#define TYPE K_BF16
typedef float real;
typedef float value;
typedef unsigned short stored;

#include "host/typed/floating.h"

const struct arithmetic csl_host_bf16 = {FLOATING_ARITHMETIC};
