/* The steps of `perfctl wrap create`. wrap_store.h shows the description that they share. */
#ifndef PERFD_CLI_WRAP_WRAP_H
#define PERFD_CLI_WRAP_WRAP_H

#include "cli/adapters/wrap_store.h"

int wrap_create(char **argv);

/* wrap_library.c: a shared library and the functions that it exports. */
struct library {
    char *path;
    char *stem;           /* "libz" */
    GHashTable *versions; /* by symbol: its default version, or NULL */
};

/* `wanted` is a path, a soname or a bare name. `directories` are searched first, and may be NULL.
 */
struct library *library_open(const char *wanted, char **directories, struct error *err);
void library_close(void *library);

/* wrap_plan.c: sets "wrapped" and "skipped" in `description`. `language` may be NULL. */
bool wrap_plan(json_t *description, char **headers, char **compiler_options, const char *language,
               const GPtrArray *libraries, struct error *err);

/* wrap_build.c: builds and checks the wrapper, and only then puts it in the store. */
bool wrap_build(const json_t *description, struct error *err);

/* wrap_check.c: whether the wrapper in `directory` loads and stands before all its functions. */
bool wrap_check(const char *directory, const char *name, struct error *err);

/* In the perfctl that wrap_check starts, this does the check and exits. */
void wrap_check_if_asked(void);

/* wrap_tool.c: the standard output of a program; NULL, with its complaint, unless it succeeds.
 * `environment` may be NULL. */
char *wrap_run_tool(char **argv, char **environment, struct error *err);

#endif
