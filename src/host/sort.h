/* Sorting indices that each carry a position. */
#ifndef CSL_HOST_SORT_H
#define CSL_HOST_SORT_H

#include <stddef.h>

struct keyed {
    int key, position; /* the key is not negative */
};

/* A stable sort in linear time. `spare` has room for as many; the result is in one of the two. */
struct keyed *csl_host_sort(struct keyed *items, struct keyed *spare, size_t count);

#endif
