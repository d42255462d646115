/* Where `perfctl trace` puts an archive, and writing it there. */
#ifndef PERFD_CLI_TRACE_TRACE_ARCHIVE_H
#define PERFD_CLI_TRACE_TRACE_ARCHIVE_H

#include "cli/source/source.h"

#define TRACE_OUTPUT_ENTRY(text)                                                                   \
    {                                                                                              \
        "output", 'o', 0, G_OPTION_ARG_FILENAME, text,                                             \
            "a new or empty directory for the archive, or NAME.otf2", "PATH"                       \
    }

struct archive_place {
    const char *output; /* the user's choice, or NULL */
    bool is_dump;       /* gets a new directory, where any other replaces the job's own archive */
};

/* Refuses an output that is taken, so that this is known before the job is touched. */
bool trace_archive_check(struct archive_place place, struct error *err);

/* Writes the job's events so far, and returns the anchor's absolute path; free it with g_free.
 * ERROR_NOT_FOUND when there are none. */
char *trace_archive_write(struct source *source, const char *id, struct archive_place place,
                          struct error *err);

#endif
