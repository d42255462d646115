/* Line profiling, as the rest of the module sees it. */
#ifndef PERFD_PYTHON_LINES_H
#define PERFD_PYTHON_LINES_H

#include <stdatomic.h>

#include "python/native/callees.h"

/* Counts the changes of which functions are chosen; 0 until any may be. */
extern _Atomic uint32_t lines_epoch;

/* Whether any function may be chosen now. */
extern bool lines_are_wanted;

static inline uint32_t lines_current_epoch(void)
{
    return atomic_load_explicit(&lines_epoch, memory_order_relaxed);
}

/* This thread's frames have changed with no event. */
void lines_forget_frames(void);

/* The interpreter is about to shut down. */
void lines_stop(void);

/* For the profile hook, once there is an epoch. The last is for a thread that has lost the hook. */
void lines_trace_call(PyObject *frame, struct callee *callee);
void lines_trace_return(PyObject *frame);
void lines_trace_builtin_end(void);
void lines_trace_give_way(void);

/* For the renewal of sys.monitoring's events, before they are restarted. */
void lines_monitor_renew(void);

#endif
