/* The wheels that Python code in this process would load. The first copy opened serves every later
 * module too, so choosing a system copy could break a later `import torch`. */
#include "base/text.h"
#include "loader/walk.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

void csl_walk_wheels_above(struct csl_walk *walk, const char *module) {
    char folder[PATH_MAX];
    struct stat info;
    for (bool more = csl_folder_of(folder, module); more; more = csl_to_parent(folder)) {
        /* Anyone could plant a wheel in a shared folder such as /tmp. */
        if (stat(folder, &info) != 0 || ((info.st_mode & S_IWOTH) && (info.st_mode & S_ISVTX)))
            return;
        csl_walk_site_packages(walk, folder);
    }
}

/* "3.12", or false if no Python is running. Py_GetVersion needs neither the GIL nor start-up. */
static bool python_version(char version[16]) {
    void *symbol = dlsym(RTLD_DEFAULT, "Py_GetVersion");
    if (!symbol) {
        dlerror();
        return false;
    }
    const char *text = (__extension__(const char *(*)(void)) symbol)();
    size_t length = strcspn(text, ".");
    length += text[length] ? 1 + strspn(text + length + 1, "0123456789") : 0;
    snprintf(version, 16, "%.*s", (int)length, text);
    return true;
}

static void walk_sites(struct csl_walk *walk, const char *prefix, const char *version) {
    char pattern[96];
    snprintf(pattern, sizeof pattern, "{local/,}lib{,64}/python{%s,%st,3}/{site,dist}-packages",
             version, version);
    csl_walk_matches(walk, prefix, pattern, csl_walk_site_packages);
}

/* Writes the folder above an interpreter's bin/. The interpreter's own link is not followed: it
 * leads out of a virtual environment. */
static bool prefix_of(struct csl_walk *walk, const char *interpreter, char prefix[PATH_MAX]) {
    char bin[PATH_MAX];
    if (!interpreter || !csl_folder_of(bin, interpreter))
        return false;
    if (!realpath(bin, prefix)) {
        csl_walk_short(walk, errno);
        return false;
    }
    return csl_to_parent(prefix);
}

static bool is_virtual_environment(const char *prefix) {
    char marker[PATH_MAX];
    return csl_join(marker, prefix, "pyvenv.cfg") && access(marker, F_OK) == 0;
}

void csl_walk_python(struct csl_walk *walk) {
    char version[16];
    char path[PATH_MAX];
    char prefix[PATH_MAX];
    if (walk->done || !python_version(version))
        return;
    csl_walk_list(walk, secure_getenv("PYTHONPATH"), NULL, csl_walk_site_packages);

    /* argv[0] is the interpreter of a #! script; AT_EXECFN is one that was found on PATH. */
    const char *started_as[] = {program_invocation_name, (const char *)getauxval(AT_EXECFN)};
    for (size_t i = 0; i < CSL_COUNT(started_as); i++)
        if (prefix_of(walk, started_as[i], prefix) && is_virtual_environment(prefix))
            walk_sites(walk, prefix, version);

    const char *home = secure_getenv("HOME");
    if (home && *home == '/' && csl_join(prefix, home, ".local"))
        walk_sites(walk, prefix, version);
    if (realpath("/proc/self/exe", path) && prefix_of(walk, path, prefix))
        walk_sites(walk, prefix, version);
}
