#include "base/text.h"
#include "base/version.h"
#include "findings.h"

#include <stdio.h>

/* All ASCII, so that no path can act on a terminal. A byte that is not UTF-8 becomes U+FFFD.
 * NULL and "" are null. */
static void print_string(const char *text) {
    if (!text || !*text) {
        fputs("null", stdout);
        return;
    }
    putchar('"');
    while (*text) {
        unsigned c;
        size_t length = csl_utf8_character(text, &c);
        text += length ? length : 1;
        c = length ? c : 0xfffd;
        if (c == '"' || c == '\\')
            printf("\\%c", c);
        else if (c >= 0x20 && c < 0x7f)
            putchar((int)c);
        else if (c < 0x10000)
            printf("\\u%04x", c);
        else
            printf("\\u%04x\\u%04x", 0xd800 + ((c - 0x10000) >> 10), 0xdc00 + (c & 0x3ff));
    }
    putchar('"');
}

static void print_member(const char *indent, const char *name, const char *text) {
    printf("%s\"%s\": ", indent, name);
    print_string(text);
    puts(",");
}

static void print_driver(const struct gpu *gpu) {
    if (!*gpu->driver_path) {
        puts("  \"driver\": null,");
        return;
    }
    puts("  \"driver\": {");
    print_member("    ", "path", gpu->driver_path);
    printf("    \"version\": \"%d.%d\",\n    \"devices\": [",
           CSL_VERSION_MAJOR(gpu->driver_version), CSL_VERSION_MINOR(gpu->driver_version));
    for (int i = 0; i < gpu->device_count; i++) {
        const csl_device_info *device = &gpu->devices[i];
        printf("%s\n      {\"name\": ", i ? "," : "");
        print_string(device->name);
        printf(", \"capability\": \"%d.%d\", \"memory\": %zu}", device->capability / 10,
               device->capability % 10, device->memory);
    }
    puts(gpu->device_count ? "\n    ]\n  }," : "]\n  },");
}

static void print_row(const struct request *request, const struct row *row) {
    static const char indent[] = "      ";
    const csl_installation *info = row->info;
    char version[16] = "";
    if (info->version)
        csl_append(version, sizeof version, CSL_VERSION_FORMAT, CSL_VERSION_PARTS(info->version));
    print_member(indent, "path", info->path);
    print_member(indent, "source", csl_source_name(info->source));
    print_member(indent, "version", version);
    print_member(indent, "version_from", info->version ? csl_evidence_name(info->evidence) : NULL);
    if (info->cuda_major)
        printf("%s\"cuda_major\": %d,\n", indent, info->cuda_major);
    else
        print_member(indent, "cuda_major", NULL);
    printf("%s\"usable\": %s,\n", indent, info->problem ? "false" : "true");
    print_member(indent, "problem", info->problem_text);
    print_member(indent, "problem_code", info->problem ? csl_problem_name(info->problem) : NULL);
    print_member(indent, "limitation", info->limitation);
    print_member(indent, "unmet_requirement", *row->unmet ? row->unmet : row->gpu_problem);
    printf("%s\"function_count\": %zu", indent, info->function_count);
    if (!request->list_functions)
        return;
    printf(",\n%s\"functions\": [", indent);
    for (size_t i = 0; i < info->function_count; i++) {
        fputs(i ? ", " : "", stdout);
        print_string(info->functions[i]);
    }
    putchar(']');
}

void print_json(const struct request *request, const struct findings *findings) {
    puts("{\n  \"schema_version\": 1,");
    print_driver(&findings->gpu);
    print_member("  ", "gpu_problem", findings->gpu.problem);
    print_member("  ", "selected", findings->selected ? findings->selected->info->path : NULL);
    print_member("  ", "advice", findings->advice);
    fputs("  \"installations\": [", stdout);
    for (size_t i = 0; i < findings->row_count; i++) {
        printf("%s\n    {\n", i ? "," : "");
        print_row(request, &findings->rows[i]);
        fputs("\n    }", stdout);
    }
    puts(findings->row_count ? "\n  ]\n}" : "]\n}");
}
