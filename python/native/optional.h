/* Functions that the core may lack. */
#ifndef PERFD_PYTHON_OPTIONAL_H
#define PERFD_PYTHON_OPTIONAL_H

#include "client-lib/core/adapter.h"

PERFD_API struct perfd_node *perfd_resume(const struct perfd_name *region,
                                          const struct perfd_node *left);
#pragma weak perfd_resume
#define perfd_resume(region, left)                                                                 \
    (perfd_resume ? perfd_resume(region, left) : perfd_enter(region, NULL))

#endif
