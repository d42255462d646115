/* What libperfd-library offers to the wrappers that ship with it. Not installed. */
#ifndef PERFD_LIBRARY_LIBRARY_H
#define PERFD_LIBRARY_LIBRARY_H

#include "client-lib/core/adapter.h"

#define INTERPOSED __attribute__((visibility("default")))

/* One recorded call. It must lie on the stack: its address tells whether a longjmp skips it. */
struct frame {
    struct perfd_node *node;
    unsigned depth;
};

/* Whether a call from `caller` is the measured program's. Async-signal-safe. */
PERFD_API bool perfd_library_may_record(const void *caller);

PERFD_API void perfd_library_enter(struct frame *frame, const struct perfd_name *region);
PERFD_API void perfd_library_leave(const struct frame *frame);

/* Unlike dlsym, these two take no memory, keep dlerror and never wait for a constructor. */

/* The first definition in the modules that follow the one at `address`; or NULL. */
PERFD_API void *perfd_library_next(const void *address, const char *symbol);

/* The definition in the module at `address`; or NULL. */
PERFD_API void *perfd_library_sibling(const void *address, const char *symbol);

/* Counts the times that a library was unloaded, after which an address may mean other code. */
PERFD_API unsigned perfd_library_unloads(void);

#endif
