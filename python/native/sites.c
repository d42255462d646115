#include "python/native/sites.h"

#include "python/native/bytecode.h"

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

bool sites_may_let_go(struct callee *caller, PyObject *const *event)
{
    uint8_t *streak = site_of(caller, event);
    if (!streak || *streak == KEPT || ++*streak < STREAK)
        return false;
    *streak = 0;
    if (bytecode_calls_global(event[0], PyLong_AsSsize_t(event[1]), event[2]))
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
