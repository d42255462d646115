/* Files of /proc that the reporter reads every slice. Opening one costs more than reading it, so a
 * few stay open in the reporter's own descriptor table. Other threads open them each time. */
#ifndef PERFD_CORE_KEPT_FILES_H
#define PERFD_CORE_KEPT_FILES_H

#include <sys/types.h>

/* For a thread that has just got a descriptor table of its own. */
void kept_files_begin(void);

/* Like procfs_read. */
ssize_t kept_files_read(const char *path, char *text, size_t size);

/* The entries of a directory from `position` on, like getdents64. */
ssize_t kept_files_list(const char *path, off_t position, void *entries, size_t size);

void kept_files_close(void);

#endif
