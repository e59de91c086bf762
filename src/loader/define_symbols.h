/* Defines `symbols` from the list in the file SYMBOL_LIST, whose ids follow SYMBOL_IDS. */
#include "abi/abi.h"
#include "base/error.h"
#include "loader/component.h"

#define NV_FUNCTION(name, ...) CSL_FUNCTION(name, 0, 0)

static const struct names {
#undef CSL_FUNCTION
#define CSL_FUNCTION(name, first, removed) char name[sizeof #name];
#include SYMBOL_LIST
} names = {
#undef CSL_FUNCTION
#define CSL_FUNCTION(name, first, removed) #name,
#include SYMBOL_LIST
};

static const struct csl_symbol entries[] = {
#undef CSL_FUNCTION
#define CSL_FUNCTION(name, first, removed) {offsetof(struct names, name), first, removed},
#include SYMBOL_LIST
};

#undef CSL_FUNCTION
#undef NV_FUNCTION
#define NV_FUNCTION(name, ...)

static const struct csl_release releases[] = {
#define CSL_RELEASE(version, cuda, build_id) {build_id, version, cuda},
#include SYMBOL_LIST
    {0}};

static const struct csl_signature_change changes[] = {
#define CSL_SIGNATURE_CHANGE(name, version) {CSL_ID_##name, version},
#include SYMBOL_LIST
    {0}};

static const struct csl_symbols symbols = {
    SYMBOL_IDS + 1, CSL_COUNT(entries), (const char *)&names, entries, releases, changes,
};
