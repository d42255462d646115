/* A user's filter file, read and checked. */
#ifndef PERFD_CLI_BASE_FILTER_FILE_H
#define PERFD_CLI_BASE_FILTER_FILE_H

#include <glib.h>

#include "lib/base/error.h"
#include "lib/filter/filter.h"

struct filter_file {
    char *name; /* for messages: the path, or "(standard input)" */
    char *text; /* as it was read, then a NUL. It has none of its own, but may not be UTF-8. */
    size_t size;
    struct filter *filter;
};

/* `path` may be a pipe, or "-" for standard input. `options` may be NULL. Returns NULL and fills
 * `err` for a file that cannot be read, or is too large or wrong. */
struct filter_file *filter_file_open(const char *path, const struct filter_options *options,
                                     struct error *err);

/* The same without checking it: `filter` is NULL, and `text` may have any bytes. */
struct filter_file *filter_file_read(const char *path, struct error *err);

void filter_file_destroy(struct filter_file *file);

/* For g_autoptr(filter_file). */
typedef struct filter_file filter_file;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(filter_file, filter_file_destroy)

#endif
