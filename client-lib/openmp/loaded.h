/* The program and the libraries that it has loaded. */
#ifndef PERFD_OPENMP_LOADED_H
#define PERFD_OPENMP_LOADED_H

#include <link.h>
#include <stdbool.h>

struct loaded {
    const char *name; /* its path, or "the program" */
    void *handle;
    const struct link_map *map;
};

/* Visit each in the order of loading, with no lock held, until `visit` returns true. */
bool loaded_find(bool (*visit)(const struct loaded *loaded, void *context), void *context);

/* Its own definition of a symbol, and not that of a library that it needs; or NULL. */
void *loaded_symbol(const struct loaded *loaded, const char *name);

#endif
