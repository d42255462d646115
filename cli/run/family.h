/* A process and its descendants, as they were at one instant. */
#ifndef PERFD_CLI_RUN_FAMILY_H
#define PERFD_CLI_RUN_FAMILY_H

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

/* Parents come before their children. Free it with g_array_unref. */
GArray *family_of(pid_t ancestor);

/* Adds the processes of a set of pids, with their descendants. */
void family_adopt(GArray *family, GHashTable *pids);

/* The CPU time of those whose pids are not in the set `spared`. */
double family_cpu_s(const GArray *family, GHashTable *spared);

/* Both leave out a pid that has since gone to another process. */
void family_signal(const GArray *family, int number);

/* SIGKILL, also for those that the members have started since. */
void family_kill(GArray *family);
bool family_lives(const GArray *family);

#endif
