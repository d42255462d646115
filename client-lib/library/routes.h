/* Where a call would have gone without its wrapper. */
#ifndef PERFD_LIBRARY_ROUTES_H
#define PERFD_LIBRARY_ROUTES_H

#include "client-lib/library/wrappers.h"

struct route {
    void *target;
    bool is_recorded;
};

/* For a call from `caller` through one of the function's entries. If no library has the function,
 * and the program cannot do without it, this ends the process as the loader would. */
struct route route_find(struct function function, unsigned way, const void *caller);

/* An entry that leads to `target` whoever calls it; or `target`, where calls cannot be recorded. */
void *route_entry_for(struct function function, void *target);

/* Bracket whatever may unload a library. */
void routes_suspend(void);
void routes_resume(bool has_unloaded);

#endif
