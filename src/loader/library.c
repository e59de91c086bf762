/* An opened library's life and its properties. */
#include "base/text.h"
#include "base/version.h"
#include "loader/opened.h"

#include <stdlib.h>
#include <string.h>

/* Tells packaging tools what may be opened at run time. */
#define NOTE_ENTRY(sonames, feature, description, priority)                                        \
    "{\"soname\":[" sonames "],\"feature\":\"" feature "\",\"description\":\"" description         \
    "\",\"priority\":\"" priority "\"}"
/* clang-format off */
#define NOTE_TEXT "["                                                                              \
    NOTE_ENTRY("\"libcuda.so.1\"", "gpu", "NVIDIA driver", "recommended") ","                      \
    NOTE_ENTRY("\"libcusparse.so.12\",\"libcusparse.so.11\"",                                      \
               "gpu", "Sparse algebra on the GPU", "recommended") ","                              \
    NOTE_ENTRY("\"libcublas.so.13\",\"libcublas.so.12\",\"libcublas.so.11\"",                      \
               "cublas", "Dense algebra on the GPU", "suggested") ","                              \
    NOTE_ENTRY("\"libnvrtc.so.13\",\"libnvrtc.so.12\"",                       \
               "nvrtc", "Custom operators from source", "suggested") "]"
/* clang-format on */

__attribute__((used, section(".note.dlopen"), aligned(4))) static const struct {
    uint32_t owner_size, text_size, type;
    char owner[4];
    char text[(sizeof NOTE_TEXT + 3) / 4 * 4];
} dlopen_note = {sizeof "FDO", sizeof NOTE_TEXT, 0x407c0c0a, "FDO", NOTE_TEXT};

csl_library *csl_library_new(const csl_component *component, void *handle, const char *path,
                             const char *limitation) {
    size_t count = component->symbols->count;
    size_t path_size = strlen(path) + 1;
    size_t limitation_size = limitation ? strlen(limitation) + 1 : 0;
    csl_library *library =
        calloc(1, sizeof *library + 2 * count * sizeof(csl_function) + path_size + limitation_size);
    if (!library)
        return NULL;
    csl_function *slots = (csl_function *)(library + 1);
    char *texts = (char *)(slots + 2 * count);
    library->table = (struct csl_table){component->symbols->first_id, (unsigned)count, slots};
    library->answers = (void *)(slots + count);
    atomic_init(&library->references, 1);
    library->component = component;
    library->handle = handle;
    library->path = memcpy(texts, path, path_size);
    if (limitation)
        library->limitation = memcpy(texts + path_size, limitation, limitation_size);
    return library;
}

csl_library *csl_library_retain(csl_library *library) {
    if (library)
        atomic_fetch_add_explicit(&library->references, 1, memory_order_relaxed);
    return library;
}

void csl_library_release(csl_library *library) {
    if (library && atomic_fetch_sub(&library->references, 1) == 1)
        free(library);
}

int csl_library_version(const csl_library *library) {
    return library ? library->version : 0;
}

int csl_library_cuda_major(const csl_library *library) {
    return library ? library->cuda_major : 0;
}

const char *csl_library_path(const csl_library *library) {
    return library ? library->path : NULL;
}

void *csl_library_handle(const csl_library *library) {
    return library ? library->handle : NULL;
}

const char *csl_library_describe(const csl_library *library, char *text, size_t size) {
    if (!library)
        return csl_format_line(text, size, "no library");
    return csl_format_line(text, size, "%s " CSL_VERSION_FORMAT " for CUDA %d (%s)",
                           library->component->title, CSL_VERSION_PARTS(library->version),
                           library->cuda_major, library->path);
}
