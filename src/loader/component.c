#include "loader/component.h"
#include "abi/abi.h"
#include "base/text.h"
#include "base/version.h"

#include <string.h>

int csl_ask_properties(csl_function get_property, int *version) {
    nv_cusparseGetProperty get = (nv_cusparseGetProperty)get_property;
    int major = 0;
    int minor = 0;
    int patch = 0;
    int code = get(NV_MAJOR_VERSION, &major);
    code = code ? code : get(NV_MINOR_VERSION, &minor);
    code = code ? code : get(NV_PATCH_LEVEL, &patch);
    *version = csl_version_of(major, minor, patch);
    return code;
}

unsigned csl_symbol_id(const csl_component *component, const char *name) {
    const struct csl_symbols *symbols = component->symbols;
    for (unsigned i = 0; i < symbols->count; i++)
        if (strcmp(symbols->names + symbols->entries[i].name, name) == 0)
            return symbols->first_id + i;
    return 0;
}

const char *csl_symbol_name(const csl_component *component, unsigned id) {
    const struct csl_symbols *symbols = component->symbols;
    return symbols->names + symbols->entries[id - symbols->first_id].name;
}

int csl_signature_change(const csl_component *component, unsigned id, int one, int other) {
    for (const struct csl_signature_change *c = component->symbols->changes; c->id; c++)
        if (c->id == id && (one < c->version) != (other < c->version))
            return c->version;
    return 0;
}

int csl_cuda_of(const csl_component *component, int version) {
    const struct csl_release *best = NULL;
    for (const struct csl_release *r = component->symbols->releases; r->version; r++)
        if (r->version <= version && (!best || r->version > best->version))
            best = r;
    return best ? best->cuda : 0;
}

static void append_release(char *text, size_t size, const csl_component *component, int version) {
    int cuda = csl_cuda_of(component, version);
    csl_append(text, size, CSL_VERSION_FORMAT " (CUDA %d.%d)", CSL_VERSION_PARTS(version),
               CSL_VERSION_MAJOR(cuda), CSL_VERSION_MINOR(cuda));
}

void csl_append_history(char *text, size_t size, const csl_component *component, const char *name,
                        int version) {
    unsigned id = csl_symbol_id(component, name);
    if (!id) {
        csl_append(text, size, "; no release that this loader knows has it");
        return;
    }
    const struct csl_symbols *symbols = component->symbols;
    const struct csl_symbol *symbol = &symbols->entries[id - symbols->first_id];
    if (symbol->removed && version >= symbol->removed) {
        csl_append(text, size, "; it was removed in ");
        append_release(text, size, component, symbol->removed);
    } else if (version < symbol->first) {
        csl_append(text, size, "; it needs ");
        append_release(text, size, component, symbol->first);
        csl_append(text, size, " or newer");
    }
}

bool csl_needs_dependency(const csl_component *component, const char *name) {
    for (const char *const *user = component->dependency->users; *user; user++)
        if (csl_starts_with(name, *user))
            return true;
    return !csl_symbol_id(component, name);
}
