/* Where the wrappers meet the dynamic loader: dlsym and dlclose are interposed. */
#ifndef PERFD_LIBRARY_LOADER_H
#define PERFD_LIBRARY_LOADER_H

#include "client-lib/library/wrappers.h"

typedef void *(*dlsym_function)(void *handle, const char *symbol);

/* The function that is to answer the program's dlsym. */
dlsym_function loader_choose_dlsym(void *handle, const char *symbol, const void *caller);

/* Not so if this library was not preloaded. */
bool loader_sees_unloads(void);

/* Handles that keep an object loaded. */
struct scope {
    struct object object;
    void *own;   /* it and what it depends on */
    void *group; /* all that were loaded with it */
};

/* False when no object is at `address`. */
bool scope_open_at(struct scope *scope, const void *address);
void scope_close(struct scope *scope);

/* The real definition under `handle`, where NULL stands for the global libraries; or NULL. */
void *scope_find(void *handle, struct function function);

#endif
