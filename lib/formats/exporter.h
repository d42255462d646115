/* The formats that perfd writes. A new one is a file and a row in exporter.c. */
#ifndef PERFD_FORMATS_EXPORTER_H
#define PERFD_FORMATS_EXPORTER_H

#include <glib.h>

#include "lib/base/error.h"
#include "lib/base/progress.h"

struct job;
struct trace;

/* A writer makes the file or folder `path`, and any others beside it. It runs in a child process
 * and in an empty, temporary folder (see export.h), so it need not tidy up after a failure. Its
 * errors name the cause, such as strerror's text, and not `path`. */
struct exporter {
    const char *name;         /* as --format takes it */
    const char *summary;      /* for --help */
    const char *default_name; /* of what it writes */

    /* One or both; the first is then for another tool's files, and for --trace. */
    bool (*write_trace)(struct trace *trace, const char *path, struct progress *progress,
                        struct error *err);
    bool (*write_job)(const struct job *job, const char *path, struct error *err);
    /* NULL, or adds a new string for each thing that the files of this job lack. */
    void (*warn_of_job)(const struct job *job, GPtrArray *warnings);

    /* For a format of several files. The rest may be left out. */
    const char *suffix; /* a path that ends otherwise names the folder for `default_name` */
    const char *const *companions;   /* what replaces `suffix` in the others' names; ends in NULL */
    const char *const *folder_files; /* patterns; a folder with other files is never replaced */
    const char *subfolders;          /* a pattern for folders in it that have such files too */
    bool belongs_to_experiment;      /* its default place is there, not the working directory */
};

/* NULL past the last. */
const struct exporter *exporter_at(size_t index);

/* In any letter case. NULL if there is none. */
const struct exporter *exporter_named(const char *name);

#endif
