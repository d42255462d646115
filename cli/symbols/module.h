/* The symbols and line tables of one executable or library, from files on this host only. Both are
 * sorted once, so that a look-up is a binary search. */
#ifndef PERFD_CLI_SYMBOLS_MODULE_H
#define PERFD_CLI_SYMBOLS_MODULE_H

#include <stdint.h>

struct module;

/* A descriptor for reading, or -1. For a path that comes from a job, perhaps another user's who can
 * swap the file meanwhile: opening a device or a pipe could have effects. */
int open_plain_file(const char *path);

/* Uses only files with this build id (hex, or "" for none). Never NULL: without them it knows no
 * address. */
struct module *module_open(const char *path, const char *build_id);
void module_close(struct module *module);

/* The function whose extent holds `address`, or NULL. The name lasts as long as the module. */
const char *module_symbol_at(const struct module *module, uint64_t address);

/* Where the function at `address` starts, by the tables for exceptions, which stripping leaves.
 * 0 if there are none. */
uint64_t module_function_start(struct module *module, uint64_t address);

/* The source file, which the caller frees with g_free; or NULL, with `line` 0. */
char *module_line_at(struct module *module, uint64_t address, uint32_t *line);

#endif
