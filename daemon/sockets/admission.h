/* Keeps connections from using up the daemon's descriptors, and strangers from a user's. */
#ifndef PERFD_DAEMON_SOCKETS_ADMISSION_H
#define PERFD_DAEMON_SOCKETS_ADMISSION_H

#include <stdbool.h>
#include <sys/types.h>

/* Raise the limit on descriptors as far as allowed. Call before any thread starts. */
void admission_init(bool is_system);

/* A user's own daemon serves only them and root. */
bool admission_serves(uid_t uid);

/* How many of one user a socket can bear, whatever the quota. */
unsigned admission_user_connections(void);

/* Clients on this listener are turned away first, so that perfctl still gets in. */
void admission_set_ingest(int listener_fd);

/* And those on this one before them: a profile matters more than a trace. */
void admission_set_trace(int listener_fd);

/* How many files the spools may have open. */
unsigned admission_spool_files(void);

#endif
