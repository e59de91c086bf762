#include "base/text.h"
#include "loader/search.h"

#include <stdlib.h>
#include <string.h>

struct csl_probe {
    struct csl_search search;
    size_t count;
    struct csl_candidate *candidates[];
};

static int by_name(const void *one, const void *other) {
    return strcmp(*(const char *const *)one, *(const char *const *)other);
}

/* Once sorted, the exports with the component's prefix lie together. */
static void list_functions(struct csl_candidate *candidate) {
    struct csl_elf *elf = &candidate->elf;
    if (!elf->export_count)
        return;
    qsort((void *)elf->names, elf->export_count, sizeof *elf->names, by_name);
    for (size_t i = 0; i < elf->export_count; i++)
        if (csl_starts_with(elf->names[i], candidate->component->prefix) &&
            !candidate->info.function_count++)
            candidate->info.functions = &elf->names[i];
}

csl_status csl_probe_create(const csl_component *component, const csl_open_options *options,
                            csl_probe **probe) {
    CSL_CLEAR_OUTPUT(probe);
    CSL_TRY(csl_check_request(component, &options));
    struct csl_search search = {.component = component, .options = options, .list_only = true};
    csl_search_run(&search);
    size_t count = 0;
    for (const struct csl_candidate *c = search.candidates; c; c = c->next)
        count++;
    csl_status status = csl_search_interruption(&search);
    csl_probe *made = status ? NULL : calloc(1, sizeof *made + count * sizeof(void *));
    if (!made) {
        csl_search_free(&search);
        CSL_TRY(status);
        return CSL_FAIL_NO_MEMORY();
    }
    made->search.candidates = search.candidates;
    for (struct csl_candidate *c = search.candidates; c; c = c->next) {
        list_functions(c);
        made->candidates[made->count++] = c;
    }
    *probe = made;
    return CSL_OK;
}

size_t csl_probe_count(const csl_probe *probe) {
    return probe ? probe->count : 0;
}

const csl_installation *csl_probe_at(const csl_probe *probe, size_t index) {
    return index < csl_probe_count(probe) ? &probe->candidates[index]->info : NULL;
}

struct csl_candidate *csl_probe_candidate(csl_probe *probe, size_t index) {
    return probe->candidates[index];
}

const csl_installation *csl_probe_selected(const csl_probe *probe) {
    for (size_t i = 0; i < csl_probe_count(probe); i++)
        if (!probe->candidates[i]->info.problem)
            return &probe->candidates[i]->info;
    return NULL;
}

void csl_probe_release(csl_probe *probe) {
    if (probe)
        csl_search_free(&probe->search);
    free(probe);
}
