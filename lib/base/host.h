/* The name by which this host is known in jobs. */
#ifndef PERFD_BASE_HOST_H
#define PERFD_BASE_HOST_H

#include <glib.h>

/* PERFD_HOST tells daemons apart that the kernel gives one name, as in containers. */
static inline const char *host_name(void)
{
    const char *chosen = g_getenv("PERFD_HOST");
    return chosen && chosen[0] ? chosen : g_get_host_name();
}

#endif
