/* Regions that are open when a generator or coroutine yields. They are parked with its frame, and
 * go on when it does, under whoever resumes it. */
#ifndef PERFD_PYTHON_SUSPENSIONS_H
#define PERFD_PYTHON_SUSPENSIONS_H

#include "python/native/stack.h"

/* The generator or coroutine that would take a region along if one began now; borrowed, or NULL. */
PyObject *suspensions_owner(void);

/* A region is about to begin: see to it that the owner's yields are noticed, filtered or not. */
void suspensions_watch(struct stack *stack);

/* The entry `index`, that of `frame`, ends by yielding `value`. */
void suspensions_yield(struct stack *stack, uint32_t index, PyObject *frame, PyObject *value);

/* `frame` goes on, and has its entry on top. Needed only if its callee has any parked. */
void suspensions_resume(struct stack *stack, struct callee *callee, PyObject *frame);

bool suspensions_are_pending(void);

#endif
