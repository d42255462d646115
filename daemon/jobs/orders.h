/* Telling processes what to do from now on. The job's model says what a process should have, and
 * its reports say what it has; wherever the two differ, an order is sent. So a process that starts
 * late, forks, learns its rank or reconnects needs no special case, and nor does a new daemon. */
#ifndef PERFD_DAEMON_JOBS_ORDERS_H
#define PERFD_DAEMON_JOBS_ORDERS_H

#include "daemon/jobs/live_job.h"
#include "lib/wire/codec.h"

#define ORDER_TIMEOUT_NS INT64_C(3000000000)

enum order_type {
    ORDER_COUNTERS,
    ORDER_FILTER,
    ORDER_LINES,
    ORDER_TRACE,
    ORDER_TYPE_COUNT
};

/* A new kind of order is one of these, and a row in orders.c. */
struct order_kind {
    enum wire_record record;
    /* The order that the process should have, as a number that never stands for another in this
     * job; NO_INDEX for none. Asked again only when its rank or the job's orders have changed. */
    uint32_t (*wanted)(const struct job *job, const struct process *process);
    /* Whether its reports show that it has taken or refused that one. */
    bool (*is_answered)(const struct job *job, const struct process *process, uint32_t order);
    void (*put_fields)(struct wire_writer *writer, const struct job *job, uint32_t order);
};

extern const struct order_kind counters_order;
extern const struct order_kind filter_order;
extern const struct order_kind lines_order;
extern const struct order_kind trace_order;

/* What one process is to be sent, and has been. All zero at first. */
struct order_book {
    GBytes *route; /* of its connection; NULL until it has reported on one */
    bool is_planned;
    int32_t planned_rank;
    uint32_t wanted[ORDER_TYPE_COUNT];
    uint32_t sent[ORDER_TYPE_COUNT];
};

struct source;

/* Call after each report that came on a connection. A full one may be the first on a new one. */
void orders_follow_report(struct source *source, const void *route, size_t route_size,
                          bool is_full);

/* Whether the process has taken or refused all that it should have. */
bool orders_are_answered(struct source *source);

/* Call when the job has a new order. */
void orders_issue(struct live_job *live);

/* Have every process that traces send its events so far. Returns the number of this flush. */
uint32_t orders_flush_trace(struct live_job *live);

#endif
