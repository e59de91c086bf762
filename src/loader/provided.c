#include "loader/provided.h"

csl_library *csl_library_provide(const csl_component *component, const char *name, int version,
                                 const struct csl_provided *const lists[]) {
    csl_library *library = csl_library_new(component, NULL, name, NULL);
    if (!library)
        return NULL;
    library->version = version;
    atomic_init(&library->exit_is_guarded, true); /* nothing of it is destroyed at exit */
    for (; *lists; lists++) {
        for (const struct csl_provided *entry = *lists; entry->id; entry++) {
            unsigned slot = entry->id - library->table.first_id;
            if (version < (int)component->symbols->entries[slot].first)
                continue;
            library->table.slots[slot] = entry->function;
            atomic_init(&library->answers[slot], entry->function);
        }
    }
    return library;
}
