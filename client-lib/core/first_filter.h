/* Finds and reads the filter that a process starts with. */
#ifndef PERFD_CORE_FIRST_FILTER_H
#define PERFD_CORE_FIRST_FILTER_H

#include <stdbool.h>
#include <stddef.h>

/* The strings last as long as the process. */
struct first_filter {
    const char *path;
    const char *text;
    size_t size;
    bool is_default; /* the site's, from a daemon's runtime directory */
};

/* False if there is none, or it is empty. One that cannot be read gives the job a warning. */
bool first_filter_read(struct first_filter *first);

#endif
