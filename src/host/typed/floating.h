/* What every floating type can do. */
#include "host/typed/product.h"
#include "host/typed/sddmm.h"
#include "host/typed/vectors.h"

#define FLOATING_ARITHMETIC multiply_share, sample_share, vector_share
