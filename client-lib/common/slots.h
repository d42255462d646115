/* Reading and changing what the loader has bound an object's symbols to. */
#ifndef PERFD_COMMON_SLOTS_H
#define PERFD_COMMON_SLOTS_H

#include "client-lib/common/objects.h"

/* A word in which the loader keeps the address of a symbol. */
struct import {
    const struct object *object;
    const char *symbol;
    bool is_weak;
    bool is_own;  /* the object defines the symbol too */
    bool is_call; /* and so perhaps not bound yet */
    void **slot;
};

void *import_target(const struct import *import);

/* Leaves a word in a read-only segment as it is. */
void import_rebind(const struct import *import, void *address);

/* Returns true to stop. */
typedef bool (*import_visitor)(const struct import *import, const void *context);

/* Pointers in the object's data are visited too. Returns whether the visitor stopped it. */
bool slots_each(const struct object *object, import_visitor visit, const void *context);

/* Bind each symbol that the object's code uses and does not define to what `choose` returns. */
void slots_redirect(const struct object *object, void *(*choose)(const struct import *import));

#endif
