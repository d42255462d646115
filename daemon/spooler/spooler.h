/* The thread that reads the trace socket and writes the spools, so that a slow disk holds up
 * nothing else. It shares nothing with the event loop: the two send each other notes. */
#ifndef PERFD_DAEMON_SPOOLER_SPOOLER_H
#define PERFD_DAEMON_SPOOLER_SPOOLER_H

#include "daemon/spooler/notes.h"

struct spooler *spooler_start(int listener_fd, const struct spool_limits *limits,
                              struct accounts *accounts, struct outbox outbox, struct error *err);

/* Takes the note. */
void spooler_send(struct spooler *spooler, struct note *note);

/* Waits for the thread, which first sends back every NOTE_FLUSH. */
void spooler_stop(struct spooler *spooler);

#endif
