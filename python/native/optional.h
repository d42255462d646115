/* Functions that the core may lack. */
#ifndef PERFD_PYTHON_OPTIONAL_H
#define PERFD_PYTHON_OPTIONAL_H

#include "client-lib/core/adapter.h"

PERFD_API struct perfd_node *perfd_resume(const struct perfd_name *region,
                                          const struct perfd_node *left);
#pragma weak perfd_resume
#pragma weak perfd_intern_at
#pragma weak perfd_is_ignored
#pragma weak perfd_set_listener
#define perfd_resume(region, left)                                                                 \
    (perfd_resume ? perfd_resume(region, left) : perfd_enter(region, NULL))
#define perfd_intern_at(kind, text, file, line)                                                    \
    (perfd_intern_at ? perfd_intern_at(kind, text, file, line)                                     \
                     : ((void)(file), (void)(line), perfd_intern(kind, text)))
#define perfd_is_ignored(region) (perfd_is_ignored && perfd_is_ignored(region))
#define perfd_set_listener(listener) (perfd_set_listener ? perfd_set_listener(listener) : (void)0)

#endif
