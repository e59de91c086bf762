/* Unpacking what src/kernels/pack.py has packed; the format is described there. */
#include "api/core/ptx.h"

#include <stdlib.h>
#include <string.h>

struct packed {
    const char *name;
    const unsigned char *code;
    size_t length; /* of the text */
};

#include "packed_ptx.inc"

enum { ONE_BYTE = 224 };

static int next(const unsigned char **code) {
    int first = *(*code)++;
    return first < ONE_BYTE ? first : ONE_BYTE + (first - ONE_BYTE) * 256 + *(*code)++;
}

static char *put_number(char *end, int number) {
    end = number >= 10 ? put_number(end, number / 10) : end;
    *end = (char)('0' + number % 10);
    return end + 1;
}

const char *csl_kernel_name(enum csl_kernel kernel) {
    return packed[kernel].name;
}

char *csl_kernel_ptx(enum csl_kernel kernel, unsigned variant) {
    const unsigned char *code = packed[kernel].code;
    int last[128] = {0};
    char *text = calloc(packed[kernel].length + 1, 1);
    for (char *end = text; text && end < text + packed[kernel].length;) {
        const unsigned *start = &starts[next(&code)];
        end = mempcpy(end, phrases + start[0], start[1] - start[0]);
        int distance = next(&code);
        int *number = &last[(unsigned char)end[-1]];
        if (distance)
            end = put_number(end, *number += distance % 2 ? distance / 2 : -distance / 2);
    }
    for (char *place = text; place && (place = strstr(place, "VARIANT"));)
        put_number(memset(place, ' ', strlen("VARIANT")), (int)variant);
    return text;
}
