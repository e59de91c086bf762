/* Versions as text. */
#ifndef CSL_BASE_VERSION_H
#define CSL_BASE_VERSION_H

#include <csl/library.h>

#define CSL_VERSION_FORMAT "%d.%d.%d"
#define CSL_VERSION_PARTS(v) CSL_VERSION_MAJOR(v), CSL_VERSION_MINOR(v), CSL_VERSION_PATCH(v)

/* 0 unless every part is from 0 to 999. */
int csl_version_of(long major, long minor, long patch);

/* Reads "12", "12.5", "12.5.10" or "12.5.10.65", whose build number is dropped. Returns how many
 * parts the text has, or 0 if it is anything else. */
int csl_version_parse(const char *text, int *version);

/* Reads the macros <prefix>MAJOR, MINOR and PATCH from a header's text. 0 if one is missing. */
int csl_version_in_header(const char *text, const char *prefix);

#endif
