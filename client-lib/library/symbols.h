/* Finds definitions as the loader would, with the same restraint as objects.h. */
#ifndef PERFD_LIBRARY_SYMBOLS_H
#define PERFD_LIBRARY_SYMBOLS_H

#include "client-lib/common/objects.h"

/* The function as `object` itself defines it; NULL if it does not, or is a wrapper. Without a
 * version, the default one is meant. */
void *symbol_in(const struct object *object, const char *name, const char *version);

struct definitions {
    unsigned count; /* 2 stands for several, unless the first came with the program */
    struct object first;
};

/* Those in the objects that follow the one at `address`. */
struct definitions symbol_definitions(const void *address, const char *name, const char *version);

#endif
