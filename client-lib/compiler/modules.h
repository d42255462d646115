/* Every module whose symbols have been read, also those that are unloaded by now. Naming's lock
 * guards all of it. */
#ifndef PERFD_COMPILER_MODULES_H
#define PERFD_COMPILER_MODULES_H

#include "client-lib/compiler/symbols.h"

struct hooked_module {
    struct hooked_module *older;
    struct symbols symbols;
    struct image_file file;  /* mapped while there are symbols */
    struct sources *sources; /* NULL until they are asked for */
    uint64_t fingerprint;
    const void *segments; /* where it was last seen, in `epoch` */
    uint32_t epoch;
    bool
        has_hooks; /* if not, it only lends its addresses to functions that are inlined elsewhere */
    bool lacks_sources; /* and the job has been told */
    char name[];
};

struct hooked_module *modules_newest(void);

/* Reads the file when it is new. NULL when there is no memory. */
struct hooked_module *modules_get(const struct image *image, uint32_t epoch);

/* The same, for a module with hooks; others are passed over. */
void modules_note_if_hooked(const struct image *image, uint32_t epoch);

#endif
