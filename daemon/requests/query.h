/* Answers a request in a worker thread, from snapshots and from the store. */
#ifndef PERFD_DAEMON_REQUESTS_QUERY_H
#define PERFD_DAEMON_REQUESTS_QUERY_H

#include "daemon/control/control.h"
#include "lib/model/job.h"

/* What the worker may use. */
struct query {
    const struct request *request;
    const char *state_dir;
    const char *id;       /* the request's "job", or NULL */
    GPtrArray *snapshots; /* of the user's jobs in memory: the one with `id`, or else all */
    GBytes *payload;      /* for the answer to set */
    struct error error;
};

/* NULL, with `query->error` set, on failure. */
typedef json_t *(*query_answer)(struct query *query);

void query_submit(struct request *request, query_answer answer);

/* The job that the request names, or else the user's newest. The caller destroys it. */
struct job *query_job(struct query *query);

#endif
