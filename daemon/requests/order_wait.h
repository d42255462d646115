/* Waiting for a job's processes to apply an order. */
#ifndef PERFD_DAEMON_REQUESTS_ORDER_WAIT_H
#define PERFD_DAEMON_REQUESTS_ORDER_WAIT_H

#include "daemon/control/control.h"
#include "daemon/jobs/orders.h"
#include "lib/analysis/core/scope.h"

enum order_outcome {
    OUTCOME_APPLIED,
    OUTCOME_UNCONCERNED, /* it has taken the order, but runs nothing that the order is about */
    OUTCOME_REFUSED,
    OUTCOME_REPLACED,
    OUTCOME_STOPPED,
    OUTCOME_SILENT,
    OUTCOME_CUT_OFF, /* its host is lost */
    OUTCOME_NONE     /* the order is not for it, or it has ended */
};

struct awaited_order {
    uint32_t version;
    GArray *ranks; /* for `outcome_of`; or NULL */
    enum order_outcome (*outcome_of)(const struct awaited_order *, const struct process *);
    const char *what;  /* "the filter" */
    bool awaits_spool; /* the answer also waits for the events of other hosts */
    json_t *facts;     /* go into the answer */
    void (*add_facts)(json_t *answer, const struct scope *whole); /* or NULL */
};

/* Answers `request` once the job is stored and each process that the order is for has answered, or
 * else after the timeout. Takes the order's ranks and facts. */
void order_wait(struct request *request, struct live_job *live, struct awaited_order order,
                int64_t timeout_ns);

/* The same for an order that the job's model has just got, which it first stores and sends. */
void order_give(struct request *request, struct live_job *live, struct awaited_order order,
                int64_t timeout_ns);

#endif
