/* The unusual cases of entering and leaving: a thread's first event, a new call path, no memory,
 * calls that the filter must judge, and ends that do not match. */
#ifndef PERFD_CORE_DETOURS_H
#define PERFD_CORE_DETOURS_H

#include "client-lib/core/tree.h"

/* Regions that are ended by name. `region` is NULL at an end whose `text` was never begun. */
void detour_begin(const struct perfd_name *region);
void detour_end(const struct perfd_name *region, const char *text);

/* Calls that are left by node. */
struct perfd_node *detour_enter(const struct perfd_name *region, const void *site);
struct perfd_node *detour_enter_judged(struct thread *thread, const struct perfd_name *region,
                                       const void *site, const struct judgement *judgement);
void detour_leave(struct perfd_node *node);

/* Count a call as not recorded, even if a filter that has come since it was judged would have it.
 */
void detour_drop(const struct perfd_name *region);

/* Close `node`, which is on the thread's stack, and all inside it. */
void detour_close_through(struct thread *thread, struct perfd_node *node);

#endif
