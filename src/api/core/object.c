#include "api/core/object.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { OBJECT_MARK = 0x63736c21 };

_Atomic(void (*)(const struct csl_object *object)) csl_before_held_release;

static bool is_library(const void *object) {
    return *(const unsigned *)object != OBJECT_MARK;
}

void *csl_object_new(const struct csl_class *class, size_t size) {
    struct csl_object *object = calloc(1, size);
    if (object) {
        object->mark = OBJECT_MARK;
        atomic_init(&object->references, 1);
        object->class = class;
    }
    return object;
}

void *csl_retain(void *object) {
    if (!object || is_library(object))
        return csl_library_retain(object);
    atomic_fetch_add_explicit(&((struct csl_object *)object)->references, 1, memory_order_relaxed);
    return object;
}

/* Adds to the count unless it is at this value. */
static bool count_unless(struct csl_object *object, int change, unsigned stop) {
    unsigned count = atomic_load(&object->references);
    while (count != stop &&
           !atomic_compare_exchange_weak(&object->references, &count, count + (unsigned)change)) {
    }
    return count != stop;
}

bool csl_retain_if_alive(void *object) {
    return count_unless(object, 1, 0);
}

bool csl_release_unless_last(void *object) {
    return count_unless(object, -1, 1);
}

void csl_release(void *object) {
    struct csl_object *counted = object;
    if (!object || is_library(object)) {
        csl_library_release(object);
        return;
    }
    if (atomic_load(&counted->graphs))
        atomic_load (&csl_before_held_release)(counted);
    if (atomic_fetch_sub(&counted->references, 1) == 1) {
        counted->class->destroy(object);
        free(object);
    }
}

void csl_release_variable(void *variable) {
    void *object;
    memcpy((void *)&object, variable, sizeof object);
    csl_release(object);
}

const char *csl_describe(const void *object, char *text, size_t size) {
    if (!object)
        return csl_format_line(text, size, "NULL");
    if (is_library(object))
        return csl_library_describe(object, text, size);
    const struct csl_class *class = ((const struct csl_object *)object)->class;
    char details[CSL_MESSAGE_SIZE] = "";
    class->describe(object, details, sizeof details);
    return csl_format_line(text, size, "%s: %s", class->name, details);
}
