/* What the Kokkos adapter and perfctl agree on; docs/kokkos.md has the meanings. */
#ifndef PERFD_SCHEMA_KOKKOS_H
#define PERFD_SCHEMA_KOKKOS_H

#include <stdbool.h>
#include <string.h>

#define KOKKOS_ADAPTER "libperfd-kokkos.so"

/* Lists of tools, separated by semicolons. Kokkos before 3.7 knows only the second. */
#define KOKKOS_TOOLS_VARIABLE "KOKKOS_TOOLS_LIBS"
#define KOKKOS_OLD_TOOLS_VARIABLE "KOKKOS_PROFILE_LIBRARY"

/* A metric column. */
#define KOKKOS_BYTES_COPIED "bytes_copied"

/* Counters; the name of a space, a section, an event or a view follows. */
#define KOKKOS_BYTES_IN_USE "kokkos.bytes_in_use:"
#define KOKKOS_BYTES_ALLOCATED "kokkos.bytes_allocated:"
#define KOKKOS_SECTION_S "kokkos.section_s:"
#define KOKKOS_EVENT "kokkos.event:"
#define KOKKOS_SYNC_DEVICE "kokkos.sync_device:"
#define KOKKOS_SYNC_HOST "kokkos.sync_host:"
#define KOKKOS_MODIFY_DEVICE "kokkos.modify_device:"
#define KOKKOS_MODIFY_HOST "kokkos.modify_host:"

/* Whether an entry of a list is the adapter, of whichever installation. */
static inline bool kokkos_is_adapter(const char *path)
{
    const char *slash = strrchr(path, '/');
    return strncmp(slash ? slash + 1 : path, KOKKOS_ADAPTER, strlen(KOKKOS_ADAPTER)) == 0;
}

/* The list that a program's argument gives, or NULL if it is another argument. */
static inline const char *kokkos_tools_argument(const char *argument)
{
    static const char *const options[] = {"--kokkos-tools-libs=", "--kokkos-tools-library="};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++)
        if (strncmp(argument, options[i], strlen(options[i])) == 0)
            return argument + strlen(options[i]);
    return NULL;
}

#endif
