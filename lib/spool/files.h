/* The names of a spool's files; docs/spool.md says what each holds. */
#ifndef PERFD_SPOOL_FILES_H
#define PERFD_SPOOL_FILES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum spool_kind {
    SPOOL_DEFINITIONS,
    SPOOL_EVENTS,
    SPOOL_RECENT, /* events that the flight recorder may remove */
    SPOOL_LATEST,
    SPOOL_TRIMMED,
    SPOOL_CLOCK, /* its `process` is a random number of its own */
    SPOOL_KIND_COUNT
};

struct spool_file {
    uint64_t process;
    uint32_t number; /* in order of creation, from 1; 0 for `latest` and `trimmed` */
    enum spool_kind kind;
    uint64_t size;
};

static inline bool spool_file_is_segment(const struct spool_file *file)
{
    return file->kind == SPOOL_EVENTS || file->kind == SPOOL_RECENT;
}

/* Free it with g_free. */
char *spool_file_path(const char *dir, const struct spool_file *file);

/* For reading. -1 and errno unless it is a plain file; else sets its size. */
int spool_file_open(const char *dir, struct spool_file *file);

/* 0 if there is no such file. */
uint64_t spool_file_size(const char *dir, const struct spool_file *file);

/* Each struct spool_file in `dir`, by process and number, with no size yet. NULL sets errno. */
GArray *spool_files_list(const char *dir);

/* How many files from the one at `first` on are of the same process. */
guint spool_files_of_process(const GArray *files, guint first);

#endif
