/* perfd as a tool of sys.monitoring: its id, its callbacks, and the renewal of events that they
 * have switched off. */
#ifndef PERFD_PYTHON_MONITOR_H
#define PERFD_PYTHON_MONITOR_H

#include "python/native/interpreter.h"

/* Gets the event's arguments, of which the first is the code. Returns Py_None or `monitor.disable`;
 * the caller sees to references. */
typedef PyObject *monitor_callback(PyObject *const *arguments);

struct monitor {
    PyObject *module; /* sys.monitoring */
    PyObject *disable;
    int tool;
    uint32_t epoch; /* counts the renewals, from 1 */
};

extern struct monitor monitor;

/* Take a tool id, unless that is done. False, with a warning for the job, if none is free. */
bool monitor_open(void);

/* Another id, or -1. */
int monitor_take_tool(const char *name);

/* Returns the bit of the event with this name, or 0 on a failure. */
long monitor_register(int tool, const char *event, monitor_callback *callback);
void monitor_set_events(long events);

/* Let every event arrive again. This also happens by itself after each change of the filter. */
void monitor_renew(void);

/* No more events, and no more calls from the reporter thread into the interpreter. */
void monitor_close(void);

#endif
