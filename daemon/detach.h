/* Going into the background, and telling the starter how that went. */
#ifndef PERFD_DAEMON_DETACH_H
#define PERFD_DAEMON_DETACH_H

/* Returns in a new process, in a session of its own, with the descriptor for detach_finish. The
 * caller's process exits with 0 when that is called, or as the new one does if it ends before.
 * Returns -1 if it cannot fork. */
int detach_begin(void);

/* Let go of the starter and its terminal; the log goes to a file in the runtime directory. */
void detach_finish(int ready_fd, const char *runtime_dir);

#endif
