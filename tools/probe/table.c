#include "base/text.h"
#include "base/version.h"
#include "findings.h"

#include <stdio.h>

/* The path comes last, so that its width on screen cannot upset the columns. */
#define COLUMNS "%c %-8s  %-4s  %9s  %-15s  "

static void print_line(const char *before, const char *text) {
    static char printable[4 * PATH_MAX];
    if (text && *text)
        printf("%s%s\n", before, csl_printable(printable, sizeof printable, text));
}

static void print_gpu(const struct gpu *gpu) {
    if (*gpu->driver_path) {
        printf("Driver: CUDA %d.%d", CSL_VERSION_MAJOR(gpu->driver_version),
               CSL_VERSION_MINOR(gpu->driver_version));
        print_line(", ", gpu->driver_path);
    }
    for (int i = 0; i < gpu->device_count; i++) {
        const csl_device_info *device = &gpu->devices[i];
        char line[sizeof device->name + 96];
        puts(csl_format_line(line, sizeof line, "GPU %d:  %s, compute capability %d.%d, %.1f GiB",
                             i, device->name, device->capability / 10, device->capability % 10,
                             (double)device->memory / (1 << 30)));
    }
    print_line("No GPU: ", gpu->problem);
}

static void print_row(const struct request *request, const struct row *row, bool selected) {
    const csl_installation *info = row->info;
    char version[16] = "-";
    char cuda[16] = "-";
    char functions[24] = "-";
    if (info->version)
        snprintf(version, sizeof version, CSL_VERSION_FORMAT, CSL_VERSION_PARTS(info->version));
    if (info->cuda_major)
        snprintf(cuda, sizeof cuda, "%d", info->cuda_major);
    if (info->function_count)
        snprintf(functions, sizeof functions, "%zu", info->function_count);
    printf(COLUMNS, selected ? '*' : ' ', version, cuda, functions, csl_source_name(info->source));
    print_line("", info->path);
    print_line("    unusable: it ", info->problem_text);
    print_line("    passed over: it ", row->unmet);
    print_line("    not on a GPU: ", selected ? NULL : row->gpu_problem);
    print_line("    no custom operators: ", info->limitation);
    for (size_t i = 0; request->list_functions && i < info->function_count; i++)
        print_line("    ", info->functions[i]);
}

void print_table(const struct request *request, const struct findings *findings) {
    print_gpu(&findings->gpu);
    if (findings->row_count)
        printf("\n" COLUMNS "PATH\n", ' ', "CUSPARSE", "CUDA", "FUNCTIONS", "FOUND BY");
    for (size_t i = 0; i < findings->row_count; i++)
        print_row(request, &findings->rows[i], &findings->rows[i] == findings->selected);
    if (findings->selected)
        puts("\n* would be chosen");
    print_line("\n", findings->advice);
}
