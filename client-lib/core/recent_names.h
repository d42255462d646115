/* The names that one thread has given as strings, by the strings' addresses, which spares it the
 * hash of their text. A signal handler may use it at any point. */
#ifndef PERFD_CORE_RECENT_NAMES_H
#define PERFD_CORE_RECENT_NAMES_H

#include <string.h>

#include "client-lib/core/tree.h"

struct recent_names {
    uint64_t multiplier;
    unsigned shift;
    const struct perfd_name *slots[];
};

void recent_names_add(struct thread *thread, const char *text, const struct perfd_name *name);

static inline const struct perfd_name **recent_names_slot(struct recent_names *recent,
                                                          const char *text)
{
    return &recent->slots[(uintptr_t)text * recent->multiplier >> recent->shift];
}

/* NULL if it is not there. The program may have reused its buffer, so the text is compared. */
INLINE const struct perfd_name *recent_names_find(const struct thread *thread, const char *text)
{
    struct recent_names *recent = LIKELY(thread) ? ACQUIRE(thread->recent_names) : NULL;
    const struct perfd_name *name = LIKELY(recent) ? *recent_names_slot(recent, text) : NULL;
    return LIKELY(name) && LIKELY(strcmp(name->text, text) == 0) ? name : NULL;
}

#endif
