/* Where tasks come from. Equal origins are one object, so a task needs no memory of its own. */
#ifndef PERFD_OPENMP_ORIGINS_H
#define PERFD_OPENMP_ORIGINS_H

#include "client-lib/core/adapter.h"

struct origin {
    _Alignas(8) const struct perfd_node *place;
    const void *site;
    const struct origin *next;
};

/* Lives as long as the process. NULL once PERFD_MEMORY is used up. */
const struct origin *origin_of(const struct perfd_node *place, const void *site);

#endif
