/* The source of call events: the profile hook up to Python 3.11, sys.monitoring from 3.12 on. */
#ifndef PERFD_PYTHON_HOOK_H
#define PERFD_PYTHON_HOOK_H

#include "python/native/stack.h"

struct hook {
    /* Make events arrive as `instrumenter_is_on`, the open entries and the watched callees need. */
    void (*update)(void);
    /* This thread needs no events until the next update. */
    void (*rest)(void);
    /* The interpreter is about to shut down. */
    void (*stop)(void);
    /* The key of the entry for `frame`. */
    const void *(*key)(PyObject *frame);
};

extern const struct hook profile_hook;
extern const struct hook monitoring_hook;

/* The word of a thread state that holds the profile hook, or -1. The trace hook is the next. */
int profile_hook_slot(void);
bool profile_hook_is_in_place(void); /* on this thread */

static inline const struct hook *hook(void)
{
    return python.minor >= 12 ? &monitoring_hook : &profile_hook;
}

/* Whether calls that begin now are recorded. */
extern bool instrumenter_is_on;

#endif
