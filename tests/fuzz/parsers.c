#include "fuzz/parsers.h"
#include "base/text.h"
#include "base/version.h"
#include "loader/elf_image.h"
#include "loader/linker_cache.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void require(bool condition) {
    if (!condition)
        abort();
}

static char *terminated(const char *data, size_t size) {
    char *text = calloc(size + 1, 1);
    require(text);
    return memcpy(text, data, size);
}

void feed_elf(const char *data, size_t size) {
    int fd = memfd_create("elf", 0);
    char path[64];
    require(write(fd, data, size) == (ssize_t)size);
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    struct csl_elf elf;
    csl_elf_read_file(&elf, path);
    require(strlen(elf.soname) <= size && strlen(elf.run_path) <= size);
    require(elf.problem || elf.export_count + elf.import_count <= size / sizeof(Elf64_Sym));
    csl_elf_exports(&elf, "cusparseGetProperty");
    csl_elf_needs(&elf, "libnvJitLink.so");
    csl_elf_unmet_import(&elf, "__nvJitLink", &elf);
    csl_elf_free(&elf);
    close(fd);
}

void feed_linker_cache(const char *data, size_t size) {
    char *cache = terminated(data, size);
    size_t position = 0;
    for (const char *path; (path = csl_linker_cache_next(cache, size, "libcu", &position));)
        require(path[0] == '/' && path + strlen(path) <= cache + size);
    free(cache);
}

void feed_text(const char *data, size_t size) {
    char *text = terminated(data, size);
    int version;
    require((csl_version_parse(text, &version) > 0) == (version > 0));
    require(csl_version_in_header(text, "CUSPARSE_VER_") >= 0);
    char once[64];
    char twice[64];
    csl_printable(twice, sizeof twice, csl_printable(once, sizeof once, text));
    require(strcmp(once, twice) == 0 && !strchr(once, '\033'));
    free(text);
}

#ifdef FUZZED
int LLVMFuzzerTestOneInput(const char *data, size_t size);
int LLVMFuzzerTestOneInput(const char *data, size_t size) {
    FUZZED(data, size);
    return 0;
}
#endif
