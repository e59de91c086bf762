/* Which library and release a file is, from what can be read without opening it. */
#include "base/text.h"
#include "base/version.h"
#include "loader/candidate.h"
#include "loader/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_STUB = 1 << 20, HEADER_START = 16 << 10 };

static char *read_start(struct csl_candidate *candidate, const char *path, size_t limit,
                        size_t *size) {
    char *data = csl_read_start(path, limit, size);
    if (!data && csl_is_shortage(errno))
        candidate->shortage = errno;
    return data;
}

/* A stub has the real soname and exports. Only the banner that its functions print
 * gives it away. */
static bool is_stub(struct csl_candidate *candidate) {
    static const char banner[] = "using the stub version of";
    if (candidate->elf.file_size > LARGEST_STUB)
        return false;
    size_t size = 0;
    char *data = read_start(candidate, candidate->path, LARGEST_STUB, &size);
    bool found = data && memmem(data, size, banner, sizeof banner - 1);
    free(data);
    return found;
}

/* The version after ".so." in a name, if it has at least that many parts. */
static int version_in_name(const char *name, int least_parts) {
    const char *base = strrchr(name, '/');
    const char *suffix = strstr(base ? base : name, ".so.");
    int version = 0;
    return suffix && csl_version_parse(suffix + 4, &version) >= least_parts ? version : 0;
}

static int version_by_build_id(const struct csl_candidate *candidate) {
    for (const struct csl_release *r = candidate->component->symbols->releases; r->version; r++)
        if (r->build_id && r->build_id == candidate->elf.build_id)
            return r->version;
    return 0;
}

static int version_by_header(struct csl_candidate *candidate) {
    const csl_component *component = candidate->component;
    char path[PATH_MAX];
    if (!component->header || !csl_folder_of(path, candidate->path))
        return 0;
    csl_append(path, sizeof path, "/../include/%s", component->header);
    size_t size = 0;
    char *text = read_start(candidate, path, HEADER_START, &size);
    int version = text ? csl_version_in_header(text, component->version_macro) : 0;
    free(text);
    return version;
}

/* The soname does not give the CUDA major: CUDA 13 still ships libcusparse.so.12. */
static int cuda_major_of(const struct csl_candidate *candidate) {
    const csl_component *component = candidate->component;
    const char *needed =
        component->dependency ? csl_elf_needs(&candidate->elf, component->dependency->stem) : NULL;
    if (needed)
        return CSL_VERSION_MAJOR(version_in_name(needed, 1));
    int version = candidate->info.version;
    if (!version)
        version = CSL_VERSION(candidate->soname_major, 999, 999);
    int cuda = csl_cuda_of(component, version);
    return CSL_VERSION_MAJOR(cuda ? cuda : version);
}

void csl_candidate_set_version(struct csl_candidate *candidate, int version,
                               csl_evidence evidence) {
    candidate->info.version = version;
    candidate->info.evidence = version ? evidence : CSL_EVIDENCE_NONE;
    candidate->info.cuda_major = cuda_major_of(candidate);
}

/* A name or a header that disagrees with the soname belongs to some other file. */
static bool believe(struct csl_candidate *candidate, int version, csl_evidence evidence) {
    if (candidate->soname_major && CSL_VERSION_MAJOR(version) != candidate->soname_major)
        version = 0;
    csl_candidate_set_version(candidate, version, evidence);
    return version != 0;
}

bool csl_candidate_identify(struct csl_candidate *candidate) {
    const csl_component *component = candidate->component;
    const struct csl_elf *elf = &candidate->elf;
    if (csl_is_shortage(elf->error))
        candidate->shortage = elf->error;
    if (elf->problem)
        return csl_candidate_reject(candidate, elf->problem, "%s", csl_elf_problem_text(elf));
    if (!csl_elf_exports(elf, component->version_function))
        return csl_candidate_reject(candidate, CSL_PROBLEM_WRONG_LIBRARY, "is %s, not %s",
                                    *elf->soname && !csl_starts_with(elf->soname, component->stem)
                                        ? elf->soname
                                        : "another library",
                                    component->title);
    if (is_stub(candidate))
        return csl_candidate_reject(candidate, CSL_PROBLEM_STUB,
                                    "is a stub, which is only for linking against");
    /* The driver's soname and file name do not follow its CUDA version. */
    if (!component->wheel)
        return !candidate->shortage;
    candidate->soname_major = CSL_VERSION_MAJOR(version_in_name(elf->soname, 1));
    if (!believe(candidate, version_by_build_id(candidate), CSL_EVIDENCE_BUILD_ID) &&
        !believe(candidate, version_in_name(candidate->path, 3), CSL_EVIDENCE_FILE_NAME))
        believe(candidate, version_by_header(candidate), CSL_EVIDENCE_HEADER);
    return !candidate->shortage;
}
