#include "base/version.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int csl_version_of(long major, long minor, long patch) {
    if (major < 0 || minor < 0 || patch < 0 || major > 999 || minor > 999 || patch > 999)
        return 0;
    return (int)CSL_VERSION(major, minor, patch);
}

/* -1 unless text starts with one to nine digits. */
static long read_number(const char **text) {
    size_t digits = strspn(*text, "0123456789");
    long number = digits >= 1 && digits <= 9 ? strtol(*text, NULL, 10) : -1;
    *text += digits;
    return number;
}

int csl_version_parse(const char *text, int *version) {
    long parts[4] = {0};
    *version = 0;
    for (int count = 1; count <= 4; count++) {
        parts[count - 1] = read_number(&text);
        if (parts[count - 1] < 0)
            return 0;
        if (!*text) {
            *version = csl_version_of(parts[0], parts[1], parts[2]);
            return *version ? count : 0;
        }
        if (*text++ != '.')
            return 0;
    }
    return 0;
}

static long read_macro(const char *text, const char *prefix, const char *suffix) {
    char definition[64];
    snprintf(definition, sizeof definition, "#define %s%s", prefix, suffix);
    text = strstr(text, definition);
    if (!text)
        return -1;
    text += strlen(definition);
    text += strspn(text, " \t");
    return read_number(&text);
}

int csl_version_in_header(const char *text, const char *prefix) {
    return csl_version_of(read_macro(text, prefix, "MAJOR"), read_macro(text, prefix, "MINOR"),
                          read_macro(text, prefix, "PATCH"));
}
