/* Whole trees of files. None of these follows a link, or enters another file system. */
#ifndef PERFD_BASE_FOLDERS_H
#define PERFD_BASE_FOLDERS_H

#include <stdint.h>

/* The disk space that it takes, as `du` counts. */
uint64_t folder_bytes(const char *path);

/* Each does as much as it can. */
void folder_remove(const char *path);
void folder_empty(const char *path);

#endif
