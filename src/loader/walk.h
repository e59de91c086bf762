/* Finding a library's files in folders, prefixes and wheels. */
#ifndef CSL_LOADER_WALK_H
#define CSL_LOADER_WALK_H

#include "loader/component.h"

#include <csl/probe.h>

struct csl_walk {
    const char *stem;
    const char *const *suffixes;
    const char *wheel;
    /* Gets each path that exists, even as a dangling link. */
    void (*visit)(struct csl_walk *walk, const char *path);
    csl_source source; /* of the path being visited */
    size_t visited;
    int shortage; /* the errno, if memory or descriptors ran out */
    bool done;    /* once set, every step does nothing */
};

typedef void csl_step(struct csl_walk *walk, const char *place);

/* Ends the walk, and returns true, if error is a shortage: going on might choose another file. */
bool csl_walk_short(struct csl_walk *walk, int error);

void csl_walk_file(struct csl_walk *walk, const char *path);
void csl_walk_folder(struct csl_walk *walk, const char *folder);
void csl_walk_site_packages(struct csl_walk *walk, const char *folder);

/* A folder, a Toolkit, a conda or virtual environment, or a site-packages. */
void csl_walk_prefix(struct csl_walk *walk, const char *prefix);

/* The installation that holds this file: its folder, and its sibling wheels. */
void csl_walk_beside(struct csl_walk *walk, const char *file);

/* Takes a step into each folder under base that matches a glob pattern, newest first. */
void csl_walk_matches(struct csl_walk *walk, const char *base, const char *pattern, csl_step *step);

/* Takes a step into each absolute folder of a colon-separated list, which may be NULL. $ORIGIN
 * stands for the folder of the file owner, if there is one. */
void csl_walk_list(struct csl_walk *walk, const char *list, const char *owner, csl_step *step);

/* The wheels beside a module, and those of the running Python (python.c). */
void csl_walk_wheels_above(struct csl_walk *walk, const char *module);
void csl_walk_python(struct csl_walk *walk);

/* Every step of the search after the copies that are already loaded (places.c). */
__attribute__((cold)) void csl_walk_places(struct csl_walk *walk, const csl_component *component,
                                           const csl_open_options *options);

#endif
