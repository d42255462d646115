/* The ranks of a host all report at one instant, and waking for each report costs more than reading
 * it. So while a job is crowded, ZeroMQ's thread and then the loop let a round gather: after a
 * quiet spell they pause for a few milliseconds. If slices are short, that thread also leaves every
 * second round in the kernel, and reads it with the next. A steady stream is never slowed. */
#ifndef PERFD_DAEMON_SOCKETS_GATHERING_H
#define PERFD_DAEMON_SOCKETS_GATHERING_H

#include <stdbool.h>
#include <stdint.h>

#define GATHERING_MS 3

/* It goes on for two seconds after each call. Returns for how long a round may be left. */
int64_t gathering_renew(int64_t slice_ns);

/* Somebody is waiting, so no round is left for a while. True if one was, and is now being read. */
bool gathering_hurry(void);

/* For a thread that has something to read. */
bool gathering_is_due(void);

/* The calling thread serves clients, so gathering_pause is to make it sleep when that is due. */
void gathering_join(void);
void gathering_pause(void);

#endif
