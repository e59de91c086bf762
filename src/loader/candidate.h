/* One file that might be the library: what inspection found, and the verdict on it. */
#ifndef CSL_LOADER_CANDIDATE_H
#define CSL_LOADER_CANDIDATE_H

#include "base/error.h"
#include "loader/component.h"
#include "loader/elf_image.h"

#include <limits.h>

enum { CSL_REASON_SIZE = 1024 };

struct csl_candidate {
    csl_installation info;
    struct csl_candidate *next;
    const csl_component *component;
    struct csl_elf elf;
    int shortage;                 /* the errno, if memory or descriptors ran out */
    int soname_major;             /* 0 if it has none */
    char *found_as;               /* the name before links were followed */
    char *dependency;             /* to be opened first; NULL if there is none, or it is loaded */
    bool loaded;                  /* already in the process, under the name found_as */
    char reason[CSL_REASON_SIZE]; /* follows the path in a sentence */
    char limitation[CSL_REASON_SIZE];
    char path[]; /* then found_as */
};

/* What the machine can run. Zero means unknown, which rules nothing out. */
struct csl_machine {
    int driver_version;
    int capability;
};

struct csl_candidate *csl_candidate_new(const csl_component *component, const char *path,
                                        const char *found_as, csl_source source);
void csl_candidate_free(struct csl_candidate *candidate);

/* Records the problem, and returns false. */
__attribute__((cold)) bool csl_candidate_reject(struct csl_candidate *candidate,
                                                csl_problem problem, const char *format, ...)
    CSL_PRINTF(3, 4);

/* Each returns whether the candidate is still in the running. They go in this order, once
 * candidate->elf has been read. */
bool csl_candidate_identify(struct csl_candidate *candidate);
bool csl_candidate_find_dependency(struct csl_candidate *candidate);
bool csl_candidate_meets(struct csl_candidate *candidate, const csl_open_options *options);
bool csl_candidate_runs_on(struct csl_candidate *candidate, struct csl_machine machine);

/* Records a version, and the CUDA major that follows from it. */
void csl_candidate_set_version(struct csl_candidate *candidate, int version, csl_evidence evidence);

/* Opens a candidate, and asks it for its version. NULL if it is rejected. */
csl_library *csl_candidate_open(struct csl_candidate *candidate, const csl_open_options *options);

/* The status that a problem comes out as. */
csl_status csl_problem_status(csl_problem problem);

/* The least compute capability that a CUDA major supports, as 75 for 7.5. */
int csl_least_capability(int cuda_major);

#endif
