#include "base/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* mbrtowc would depend on the host program's locale. */
size_t csl_utf8_character(const char *text, unsigned *code_point) {
    static const unsigned smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code_point = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return 0;
    size_t length = 2 + (size_t)(bytes[0] >= 0xe0) + (size_t)(bytes[0] >= 0xf0);
    unsigned value = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3fU);
    }
    *code_point = value;
    bool surrogate = value >= 0xd800 && value <= 0xdfff;
    return value < smallest[length] || value > 0x10ffff || surrogate ? 0 : length;
}

/* C0 and C1 controls, line separators, and the marks that reorder text on screen. */
static bool is_control(unsigned c) {
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069);
}

const char *csl_printable(char *out, size_t size, const char *text) {
    size_t used = 0;
    while (*text) {
        unsigned code_point;
        size_t length = csl_utf8_character(text, &code_point);
        bool escaped = !length || is_control(code_point);
        size_t written = escaped ? 4 : length;
        if (used + written >= size)
            break;
        if (escaped)
            snprintf(out + used, 5, "\\x%02x", (unsigned char)*text);
        else
            memcpy(out + used, text, length);
        used += written;
        text += escaped ? 1 : length;
    }
    out[used] = '\0';
    return out;
}

const char *csl_format_line(char *out, size_t size, const char *format, ...) {
    if (!out || !size)
        return "";
    char raw[CSL_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    return csl_printable(out, size, raw);
}

void csl_append(char *text, size_t size, const char *format, ...) {
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
}

bool csl_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool csl_join(char path[PATH_MAX], const char *folder, const char *name) {
    return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
}

bool csl_to_parent(char *path) {
    char *slash = strrchr(path, '/');
    if (slash)
        *slash = '\0';
    return slash != NULL;
}

bool csl_folder_of(char folder[PATH_MAX], const char *file) {
    return snprintf(folder, PATH_MAX, "%s", file) < PATH_MAX && csl_to_parent(folder);
}

bool csl_is_shortage(int error) {
    return error == ENOMEM || error == EMFILE || error == ENFILE;
}
