/* Where naming runs: one thread at a time, on a stack of its own. A hook may be called on the small
 * stack of a signal handler or a coroutine, and the demangler needs a large one. */
#ifndef PERFD_COMMON_WORKROOM_H
#define PERFD_COMMON_WORKROOM_H

/* The caller has blocked signals. `work` must not take the loader's lock. */
void workroom_run(void (*work)(void *), void *data);

#endif
