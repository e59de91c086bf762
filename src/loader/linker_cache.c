#include "loader/linker_cache.h"
#include "base/text.h"

#include <stdint.h>
#include <string.h>

enum {
    OLD_COUNT_AT = 12,
    OLD_HEADER_SIZE = 16,
    OLD_ENTRY_SIZE = 12,
    COUNT_AT = 20,
    HEADER_SIZE = 48,
    ENTRY_SIZE = 24,
    ENTRY_NAME_AT = 4,
    ENTRY_PATH_AT = 8
};

static uint64_t word_at(const char *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

const char *csl_linker_cache_next(const char *cache, size_t size, const char *stem,
                                  size_t *position) {
    /* Before glibc 2.32, a table in the old format comes first. */
    if (size >= OLD_HEADER_SIZE && csl_starts_with(cache, "ld.so-1.7.0")) {
        uint64_t old = OLD_HEADER_SIZE + word_at(cache + OLD_COUNT_AT) * OLD_ENTRY_SIZE;
        old = (old + 7) / 8 * 8;
        if (old > size)
            return NULL;
        cache += old;
        size -= old;
    }
    if (size < HEADER_SIZE || !csl_starts_with(cache, "glibc-ld.so.cache1.1"))
        return NULL;
    uint64_t count = word_at(cache + COUNT_AT);
    if (count > (size - HEADER_SIZE) / ENTRY_SIZE)
        return NULL;
    size_t stem_length = strlen(stem);
    while (*position < count) {
        const char *entry = cache + HEADER_SIZE + (*position)++ * ENTRY_SIZE;
        uint64_t name = word_at(entry + ENTRY_NAME_AT);
        uint64_t path = word_at(entry + ENTRY_PATH_AT);
        if (name < size && path < size && cache[path] == '/' &&
            strncmp(cache + name, stem, stem_length) == 0)
            return cache + path;
    }
    return NULL;
}
