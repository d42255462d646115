/* The ZeroMQ socket on which clients report. */
#ifndef PERFD_DAEMON_JOBS_INGEST_H
#define PERFD_DAEMON_JOBS_INGEST_H

#include <glib.h>
#include <sys/types.h>

#include "daemon/base/state.h"
#include "lib/base/error.h"

struct ingest_counts {
    uint64_t reports;
    uint64_t bytes;
    uint64_t rejected;
};

struct ingest *ingest_create(struct daemon *daemon, struct error *err);

/* No checkpoint may still be due to acknowledge a report. */
void ingest_destroy(struct ingest *ingest);

/* Read what has arrived, up to a bound that lets the loop go on. */
void ingest_drain(struct ingest *ingest);

/* Read no more; acknowledgements still go out. */
void ingest_stop(struct ingest *ingest);

/* False if the client at `route` has gone, or has too much unread. */
bool ingest_send(struct ingest *ingest, GBytes *route, GBytes *message);

struct ingest_counts ingest_counts(const struct ingest *ingest);

/* For a message that was refused elsewhere too. */
void ingest_count_rejection(struct ingest *ingest, uid_t uid, const char *why);

/* Why the user's latest refused message was refused, or NULL. */
const char *ingest_last_rejection(const struct ingest *ingest, uid_t uid);

#endif
