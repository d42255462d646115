/* Looking a name up in an array that an enum indexes. */
#ifndef PERFD_BASE_ENUM_NAMES_H
#define PERFD_BASE_ENUM_NAMES_H

#include <glib.h>

#define ENUM_NAMED(names, name, otherwise) enum_named(names, G_N_ELEMENTS(names), name, otherwise)

static inline int enum_named(const char *const *names, size_t count, const char *name,
                             int otherwise)
{
    for (size_t i = 0; name && i < count; i++)
        if (g_strcmp0(name, names[i]) == 0)
            return (int)i;
    return otherwise;
}

#endif
