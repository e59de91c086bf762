#include "findings.h"
#include "base/text.h"
#include "child.h"
#include "loader/call.h"
#include "loader/search.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void query_gpu(void *data) {
    struct gpu *gpu = data;
    csl_library *driver;
    if (csl_library_default(csl_driver(), NULL, &driver) == CSL_OK) {
        snprintf(gpu->driver_path, sizeof gpu->driver_path, "%s", csl_library_path(driver));
        gpu->driver_version = csl_library_version(driver);
    }
    int count = 0;
    csl_status status = csl_device_count(&count);
    for (int i = 0; i < count && i < MAX_DEVICES && status == CSL_OK; i++) {
        status = csl_device_query(i, &gpu->devices[i]);
        gpu->device_count += status == CSL_OK;
    }
    if (status != CSL_OK)
        snprintf(gpu->problem, sizeof gpu->problem, "%s", csl_last_error());
}

/* What a child learns about one installation. */
struct trial {
    const char *path;
    int version;
    csl_problem problem;
    char reason[CSL_MESSAGE_SIZE];
};

static void try_loading(void *data) {
    struct trial *trial = data;
    const csl_open_options options = {.path = trial->path};
    struct csl_search search = {.component = csl_cusparse(), .options = &options};
    csl_search_run(&search);
    trial->version = csl_library_version(search.library);
    if (search.library)
        return;
    const struct csl_candidate *candidate = search.candidates;
    bool judged = csl_search_interruption(&search) == CSL_OK && candidate;
    trial->problem = judged ? candidate->info.problem : CSL_PROBLEM_LOAD_FAILED;
    snprintf(trial->reason, sizeof trial->reason, "%s",
             judged ? candidate->reason : csl_last_error());
}

static csl_status create_handle(const char *path) {
    const csl_open_options options = {.path = path};
    csl_library *library;
    void *handle;
    CSL_TRY(csl_gpu_check(&options));
    CSL_TRY(csl_library_default(csl_cusparse(), NULL, &library));
    return CSL_CALL(library, cusparseCreate, &handle);
}

static void try_running(void *data) {
    struct trial *trial = data;
    if (create_handle(trial->path) != CSL_OK)
        snprintf(trial->reason, sizeof trial->reason, "%s", csl_last_error());
}

static void confirm(const struct request *request, struct csl_candidate *candidate) {
    struct trial trial = {.path = candidate->found_as};
    struct child_failure failure =
        run_in_child(try_loading, &trial, sizeof trial, request->timeout);
    if (failure.problem)
        csl_candidate_reject(candidate, failure.problem, "%s", failure.text);
    else if (trial.problem)
        csl_candidate_reject(candidate, trial.problem, "%s", trial.reason);
    else
        csl_candidate_set_version(candidate, trial.version, CSL_EVIDENCE_LIBRARY);
}

/* Falling short of the request does not make an installation unusable, so the verdict moves out. */
static void move_verdict(struct csl_candidate *candidate, char *text, size_t size) {
    snprintf(text, size, "%s", candidate->reason);
    candidate->info.problem = CSL_PROBLEM_NONE;
    candidate->info.problem_text = NULL;
}

static void check_gpu(const struct request *request, const struct gpu *gpu,
                      struct csl_candidate *candidate, struct row *row) {
    struct csl_machine machine = {0};
    for (int i = 0; i < gpu->device_count; i++)
        if (gpu->devices[i].capability > machine.capability)
            machine.capability = gpu->devices[i].capability;
    if (!gpu->device_count) {
        snprintf(row->gpu_problem, sizeof row->gpu_problem, "%s", gpu->problem);
    } else if (!csl_candidate_runs_on(candidate, machine)) {
        move_verdict(candidate, row->gpu_problem, sizeof row->gpu_problem);
    } else if (!request->no_load) {
        struct trial trial = {.path = candidate->found_as};
        struct child_failure failure =
            run_in_child(try_running, &trial, sizeof trial, request->timeout);
        snprintf(row->gpu_problem, sizeof row->gpu_problem, "%s",
                 failure.problem ? failure.text : trial.reason);
    }
}

static void examine(const struct request *request, const struct gpu *gpu,
                    struct csl_candidate *candidate, struct row *row) {
    *row = (struct row){.info = &candidate->info};
    if (!candidate->info.problem && !request->no_load)
        confirm(request, candidate);
    if (candidate->info.problem)
        return;
    if (!csl_candidate_meets(candidate, &request->requirements))
        move_verdict(candidate, row->unmet, sizeof row->unmet);
    else if (!candidate->info.version &&
             request->requirements.min_version > CSL_VERSION(candidate->soname_major, 0, 0))
        snprintf(row->unmet, sizeof row->unmet, "has a version that only loading it can tell");
    else if (request->require_gpu)
        check_gpu(request, gpu, candidate, row);
}

static bool is_listed(const struct findings *findings, const char *path) {
    for (size_t i = 0; i < findings->row_count; i++)
        if (strcmp(findings->rows[i].info->path, path) == 0)
            return true;
    return false;
}

static void add_rows(const struct request *request, struct findings *findings, csl_probe *probe) {
    size_t count = csl_probe_count(probe);
    findings->rows =
        reallocarray(findings->rows, findings->row_count + count + 1, sizeof(struct row));
    if (!findings->rows)
        errx(UNMET, "out of memory");
    for (size_t i = 0; i < count; i++) {
        struct csl_candidate *candidate = csl_probe_candidate(probe, i);
        if (!is_listed(findings, candidate->path))
            examine(request, &findings->gpu, candidate, &findings->rows[findings->row_count++]);
    }
}

static void advise(const struct request *request, struct findings *findings, bool any_usable) {
    const char *override = getenv("CSL_CUSPARSE");
    char *text = findings->advice;
    size_t size = sizeof findings->advice;
    if (findings->outcome == NO_GPU)
        csl_format_line(text, size, "No GPU can run it: %s.", findings->selected->gpu_problem);
    else if (!request->paths[0] && override && *override)
        csl_format_line(text, size, "No cuSPARSE will do with CSL_CUSPARSE=%s. Unset it to search.",
                        override);
    else if (any_usable)
        csl_format_line(text, size,
                        "No cuSPARSE meets the requirements. Install a release that does.");
    else
        csl_format_line(
            text, size,
            "No usable cuSPARSE. Install the CUDA Toolkit, run `pip install "
            "nvidia-cusparse-cu%d` in an active virtual environment, or set CSL_CUSPARSE "
            "to its file or folder.",
            CSL_VERSION_MAJOR(findings->gpu.driver_version) == 11 ? 11 : 12);
}

static void select_row(const struct request *request, struct findings *findings) {
    bool any_usable = false;
    findings->outcome = UNMET;
    for (size_t i = 0; i < findings->row_count && findings->outcome != MET; i++) {
        const struct row *row = &findings->rows[i];
        any_usable |= !row->info->problem;
        if (row->info->problem || *row->unmet || (*row->gpu_problem && findings->selected))
            continue;
        findings->selected = row;
        findings->outcome = *row->gpu_problem ? NO_GPU : MET;
    }
    if (findings->outcome != MET)
        advise(request, findings, any_usable);
}

void gather(const struct request *request, struct findings *findings) {
    struct gpu *gpu = &findings->gpu;
    struct child_failure failure = run_in_child(query_gpu, gpu, sizeof *gpu, request->timeout);
    if (failure.problem) {
        snprintf(gpu->problem, sizeof gpu->problem, "the NVIDIA driver %s", failure.text);
        setenv("CSL_DRIVER", "none", 1); /* or the search would load it into this process */
    }

    size_t path_count = 0;
    while (request->paths[path_count])
        path_count++;
    findings->probes = (csl_probe **)calloc(path_count + 2, sizeof(csl_probe *));
    if (!findings->probes)
        errx(UNMET, "out of memory");
    for (size_t i = 0; i < path_count || i == 0; i++) {
        const csl_open_options options = {.path = request->paths[i]};
        if (csl_probe_create(csl_cusparse(), &options, &findings->probes[i]) != CSL_OK)
            errx(UNMET, "%s", csl_last_error());
        add_rows(request, findings, findings->probes[i]);
    }
    select_row(request, findings);
}

void free_findings(struct findings *findings) {
    for (csl_probe **probe = findings->probes; *probe; probe++)
        csl_probe_release(*probe);
    free((void *)findings->probes);
    free(findings->rows);
}
