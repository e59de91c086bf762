#include "host/sort.h"
#include <string.h>

enum { MOST_BY_INSERTION = 24, MOST_DIGIT_BITS = 11 };

static void sort_by_insertion(struct keyed *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        struct keyed item = items[i];
        size_t at = i;
        for (; at && items[at - 1].key > item.key; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

static int bits_in(size_t number) {
    return 64 - __builtin_clzll(number | 1);
}

/* By the bits of key - least from `shift` on. */
static void deal(const struct keyed *from, struct keyed *to, size_t count, int least, int shift,
                 int bits) {
    unsigned starts[1 << MOST_DIGIT_BITS];
    int mask = (1 << bits) - 1;
    memset(starts, 0, sizeof *starts << bits);
    for (size_t i = 0; i < count; i++)
        starts[(from[i].key - least) >> shift & mask]++;
    for (unsigned digit = 0, sum = 0; digit <= (unsigned)mask; digit++) {
        sum += starts[digit];
        starts[digit] = sum - starts[digit];
    }
    for (size_t i = 0; i < count; i++)
        to[starts[(from[i].key - least) >> shift & mask]++] = from[i];
}

struct keyed *csl_host_sort(struct keyed *items, struct keyed *spare, size_t count) {
    if (count <= MOST_BY_INSERTION) {
        sort_by_insertion(items, count);
        return items;
    }
    int least = items[0].key;
    int most = least;
    for (size_t i = 0; i < count; i++) {
        least = items[i].key < least ? items[i].key : least;
        most = items[i].key > most ? items[i].key : most;
    }
    /* A digit has about as many values as there are items. */
    int bits = bits_in((size_t)(most - least));
    int widest = bits_in(count) < MOST_DIGIT_BITS ? bits_in(count) : MOST_DIGIT_BITS;
    int passes = (bits + widest - 1) / widest;
    int each = (bits + passes - 1) / passes;
    for (int shift = 0; shift < bits; shift += each) {
        struct keyed *sorted = spare;
        deal(items, sorted, count, least, shift, each);
        spare = items;
        items = sorted;
    }
    return items;
}
