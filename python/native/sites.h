/* Call sites under sys.monitoring. They are watched only for the sake of C functions, which have no
 * event of their own, and that is all that a filtered function still costs. A site is let go once
 * it has called nothing but a filtered function, by its own global name, many times in a row.
 * Any other site, such as that of a method or a callback, may call a C function next time. */
#ifndef PERFD_PYTHON_SITES_H
#define PERFD_PYTHON_SITES_H

#include "python/native/callees.h"

/* `event` holds the arguments of a CALL in the code of `caller`. */
bool sites_may_let_go(struct callee *caller, PyObject *const *event);
void sites_keep(struct callee *caller, PyObject *const *event);

#endif
