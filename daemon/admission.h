/* Keeps connections from using up the daemon's descriptors. */
#ifndef PERFD_DAEMON_ADMISSION_H
#define PERFD_DAEMON_ADMISSION_H

/* Raise the limit on descriptors as far as allowed. Call before any thread starts. */
void admission_init(void);

/* Clients on this listener are turned away first, so that perfctl still gets in. */
void admission_set_ingest(int listener_fd);

#endif
