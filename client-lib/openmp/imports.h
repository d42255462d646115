/* The versioned symbols that a loaded file takes from one library. */
#ifndef PERFD_OPENMP_IMPORTS_H
#define PERFD_OPENMP_IMPORTS_H

#include "client-lib/openmp/loaded.h"

struct import {
    const char *importer;
    const char *name;
    const char *version;
};

/* Visits the functions that it calls through its PLT. */
void imports_visit(const struct loaded *loaded, const char *soname,
                   void (*visit)(const struct import *import, void *context), void *context);

#endif
