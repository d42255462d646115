/* A job on its way up to the parent. Nothing is queued: when the link has room, the parent is sent
 * whatever the model has that it has not been told. So a slow, cut or restarted parent costs no
 * memory here, and no count there. */
#ifndef PERFD_DAEMON_RELAY_OUTFLOW_H
#define PERFD_DAEMON_RELAY_OUTFLOW_H

#include "daemon/jobs/live_job.h"
#include "daemon/link/peer.h"
#include "daemon/relay/encode.h"
#include "daemon/relay/pace.h"
#include "lib/anomaly/reading.h"

/* What the parent knows of the job through one connection. */
struct stream {
    uint64_t number; /* never used twice on a connection */
    struct glossary glossary;
    GArray *told; /* struct told, by process */
    guint next_turn;
    GHashTable *warnings;
    guint settings;
    bool has_model;
    uint64_t hosts_revision;
    struct wire_writer readings;
    uint64_t question; /* counts the times that the parent was asked to store the job */
    bool has_asked;    /* since the last news */
    bool has_more;     /* the link was too full for all that is due */
};

struct outflow {
    struct live_job *live;
    struct stream *stream; /* NULL until the job is announced on this connection */
    struct event *timer;
    char *root_id; /* the job's id at the root; NULL until that is known */
    struct relay_pace pace;
    struct brief *brief;
    const char *model;      /* the text of the one that the root is to score with, or NULL */
    struct spool_up *spool; /* spool_up.c's */
    bool was_announced;
    bool is_stored;     /* it has ended, and the parent has stored it all */
    int64_t refused_us; /* when the parent last refused it, or 0 */
};

/* Gives `live` an outflow, if it is a job that goes up. The next three do nothing for any other. */
void outflow_open(struct live_job *live);
void outflow_close(struct live_job *live);

/* The model has changed: send that in a moment, or else at once. */
void outflow_touch(struct live_job *live);
void outflow_flush(struct live_job *live);

/* Takes the reading. With no connection, or too many waiting, the root gets a gap. */
void outflow_take_reading(struct outflow *outflow, struct reading *reading);

/* The parent has stored what it had when it was asked this question. */
void outflow_take_stored(struct outflow *outflow, uint64_t question);

/* The next flush begins a new stream. */
void outflow_reset(struct outflow *outflow);

/* The number by which the parent knows the job on this connection, or 0. */
uint64_t outflow_stream(const struct live_job *live);

/* Whether the parent is yet to store something of the job. */
bool outflow_is_owed(const struct live_job *live);

/* The token by which the parent knows a job. Free it with g_free. */
char *outflow_token(const struct job *job);

/* outflow_process.c: adds the processes that are due to `out`, up to about `bytes_max`. */
void outflow_put_processes(struct outflow *outflow, struct wire_writer *out, size_t bytes_max);

#endif
