#include "python/native/sites.h"

#define STREAK 250
#define KEPT UINT8_MAX

/* The site's streak, or NULL. */
static uint8_t *site_of(struct callee *caller, PyObject *const *event)
{
    const size_t index = PyLong_AsSize_t(event[1]) / 2;
    if (index >= caller->site_count) {
        uint8_t *sites = index < UINT32_MAX ? realloc(caller->sites, index + 1) : NULL;
        if (!sites) {
            PyErr_Clear();
            return NULL;
        }
        memset(sites + caller->site_count, 0, index + 1 - caller->site_count);
        caller->sites = sites;
        caller->site_count = index + 1;
    }
    return &caller->sites[index];
}

/* Unlike a callback or a table of functions, which may hold anything next time. */
static bool is_called_by_name(PyObject *code, PyObject *callable)
{
    PyObject *names = interpreter_attribute(code, "co_names");
    PyObject *name = interpreter_attribute(callable, "__name__");
    bool is_named = names && name && PySequence_Contains(names, name) == 1;
    Py_XDECREF(names);
    Py_XDECREF(name);
    PyErr_Clear();
    return is_named;
}

bool sites_may_let_go(struct callee *caller, PyObject *const *event)
{
    uint8_t *streak = site_of(caller, event);
    if (!streak || *streak == KEPT || ++*streak < STREAK)
        return false;
    *streak = 0;
    if (is_called_by_name(event[0], event[2]))
        return !caller->open_builtins;
    sites_keep(caller, event);
    return false;
}

void sites_keep(struct callee *caller, PyObject *const *event)
{
    uint8_t *streak = site_of(caller, event);
    if (streak)
        *streak = KEPT;
}
