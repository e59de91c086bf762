/* The body of every kernel that is plain C. */
#include "check.h"
#include "divide.h"
#include "general.h"
#include "move.h"
#include "nonzeros.h"
#include "reshape.h"
