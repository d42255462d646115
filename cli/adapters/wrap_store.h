/* The wrappers that `--wrap` can name: those that ship with perfd, and those that the user made.
 *
 * A user's wrapper is two files in one directory: libperfd-wrap-NAME.so, and NAME.json, which is
 * {"name", "headers", "libraries": [{"path", "stem"}], "wrapped": [{"name", "symbol", "version",
 * "library", "stack_bytes"}], "skipped": [{"name", "reason"}]}. Free all results with g_free. */
#ifndef PERFD_CLI_ADAPTERS_WRAP_STORE_H
#define PERFD_CLI_ADAPTERS_WRAP_STORE_H

#include <glib.h>
#include <jansson.h>

#include "lib/base/error.h"

#define WRAP_RUNTIME "libperfd-library.so.0"

char *wrap_store_directory(void);
char *wrap_store_library(const char *directory, const char *name);
char *wrap_store_description(const char *directory, const char *name);

/* Those that a description wraps; a C++ constructor is one, whatever its symbols. */
size_t wrap_store_function_count(const json_t *description);

/* All names, the shipped ones first. */
GStrv wrap_store_names(void);

/* What a shipped wrapper covers; NULL for any other name. Do not free it. */
const char *wrap_store_shipped(const char *name);

/* Whether a new wrapper may be called so. */
bool wrap_store_check_name(const char *name, struct error *err);

/* The wrapper's shared library; NULL, naming the nearest, when there is no such wrapper. */
char *wrap_store_find(const char *name, struct error *err);

/* What to preload for a comma-separated list of wrappers. */
GStrv wrap_store_preloads(const char *names, struct error *err);

#endif
