/* The parts of a running daemon. All of them belong to the event loop's thread. */
#ifndef PERFD_DAEMON_BASE_STATE_H
#define PERFD_DAEMON_BASE_STATE_H

#include <event2/event.h>
#include <stdbool.h>
#include <stdint.h>

#include "daemon/config/config.h"
#include "lib/spool/writer.h"

struct daemon {
    struct event_base *base;
    struct runtime *runtime;
    struct workers *queries;
    struct workers *writers; /* apart, so that a stuck disk leaves live answers alone */
    struct workers *scorers;
    struct quotas *quotas; /* NULL unless it is a system daemon */
    struct workers *pruners;
    struct retention *retention;
    struct metrics_endpoint *metrics; /* or NULL */
    struct jobs *jobs;
    struct sources *sources;
    struct ingest *ingest;
    struct trace_ingest *traces;
    struct pending *pending;
    struct control *control;
    struct options *options;
    const struct config *config; /* in the options; a reload changes it in place */
    struct link *link;
    const struct link_parts *link_parts; /* these two lead up to the relay */
    const struct relay_hooks *relay;
    unsigned open_answers; /* to requests of children */
    const char *state_dir;
    char *warning;        /* for every new job, or NULL */
    bool is_system;       /* writes only under state_dir */
    bool is_stopping;     /* no more reports will be read */
    int64_t idle_exit_ns; /* 0: it stays */
    struct spool_limits spool_limits;
    /* Call when a job or a control connection has come or gone: a private daemon leaves when idle.
     */
    void (*check_idle)(struct daemon *daemon);
    struct event *idle_timer;
    struct event *watchdog;
    struct event *signals[3];
    int64_t started_us; /* monotonic */
    double scoring_cpu_s;
};

static inline void timer_start(struct event *timer, int64_t ms)
{
    const struct timeval delay = {(time_t)(ms / 1000), (suseconds_t)(ms % 1000 * 1000)};
    evtimer_add(timer, &delay);
}

/* Of a time from g_get_monotonic_time. */
static inline int64_t ms_since(int64_t time_us)
{
    return (g_get_monotonic_time() - time_us) / 1000;
}

#endif
