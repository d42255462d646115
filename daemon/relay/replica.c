#include "daemon/relay/replica.h"

#include "daemon/relay/host_clocks.h"
#include "daemon/relay/inflow.h"
#include "daemon/relay/orders_down.h"
#include "daemon/relay/outflow.h"
#include "daemon/relay/spool_down.h"
#include "daemon/relay/stragglers.h"
#include "lib/model/hosts.h"

#define REVIEW_MS 100
#define HOLD_MS 100            /* for a process that began and ended just now */
#define HOLD_FOR_RANKS_MS 2500 /* for ranks of which nothing has come */

#define RECONNECT_US INT64_C(3000000)

struct replica {
    GPtrArray *inflows;
    struct event *timer;
    struct relay_pace pace; /* at the root, as are the next three */
    guint weighed_processes;
    int64_t weighed_us;
    int64_t pulled_us;
    int64_t expects_until_us;
    int64_t held_us;     /* since when every known process has ended, or 0 */
    int64_t stranded_us; /* since when only processes that are cut off run, or 0 */
    bool has_news;       /* for the states of its hosts */
};

/* Weighing visits every process, so a large job's is rarer. */
static void weigh(const struct job *job, struct replica *replica)
{
    if (replica->weighed_processes == job->processes->len &&
        ms_since(replica->weighed_us) < replica->pace.period_ms / 4)
        return;
    replica->pace = pace_for(job, replica->pace);
    replica->weighed_processes = job->processes->len;
    replica->weighed_us = g_get_monotonic_time();
}

static void keep_pace(struct live_job *live, struct replica *replica)
{
    const struct relay_pace before = replica->pace;
    weigh(live->job, replica);
    if (replica->pace.period_ms != before.period_ms || replica->pace.is_brief != before.is_brief)
        replica_send_orders(live);
    /* The nodes say with each process when its next totals are due. */
    if (!replica->pace.period_ms || (replica->pace.period_ms <= before.period_ms &&
                                     ms_since(replica->pulled_us) < replica->pace.period_ms))
        return;
    replica->pulled_us = g_get_monotonic_time();
    replica_pull(live);
}

static bool give_up_in_time(struct live_job *live, struct replica *replica)
{
    if (!stragglers_are_alone(live))
        replica->stranded_us = 0;
    else if (!replica->stranded_us)
        replica->stranded_us = g_get_monotonic_time();
    return replica->stranded_us && stragglers_give_up(live, ms_since(replica->stranded_us));
}

static void review(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct live_job *live = data;
    struct replica *replica = live->replica;
    if (live->daemon->is_stopping)
        return;
    if (!live->outflow)
        keep_pace(live, replica);
    if (give_up_in_time(live, replica) || replica->has_news || replica->held_us)
        replica_settle(live);
    if (live->job->state == JOB_RUNNING)
        timer_start(replica->timer, REVIEW_MS);
}

static void plan_review(struct replica *replica)
{
    if (!evtimer_pending(replica->timer, NULL))
        timer_start(replica->timer, REVIEW_MS);
}

void replica_open(struct live_job *live)
{
    if (live->replica)
        return;
    live->replica = g_new(struct replica, 1);
    *live->replica = (struct replica){.inflows = g_ptr_array_new(),
                                      .timer = evtimer_new(live->daemon->base, review, live)};
    plan_review(live->replica);
}

void replica_close(struct live_job *live)
{
    struct replica *replica = live->replica;
    if (!replica)
        return;
    while (replica->inflows->len)
        inflow_end(replica->inflows->pdata[0]);
    g_ptr_array_unref(replica->inflows);
    event_free(replica->timer);
    g_clear_pointer(&live->replica, g_free);
}

void replica_adopt(struct live_job *live)
{
    if (live->job->hosts->len == 0)
        return;
    replica_open(live);
    stragglers_adopt(live);
    stragglers_mark_hosts(live);
}

void replica_expect_nodes(struct live_job *live)
{
    replica_open(live);
    live->replica->expects_until_us = g_get_monotonic_time() + RECONNECT_US;
}

void replica_add(struct live_job *live, struct inflow *inflow)
{
    replica_open(live);
    g_ptr_array_add(live->replica->inflows, inflow);
}

void replica_remove(struct live_job *live, struct inflow *inflow)
{
    g_ptr_array_remove(live->replica->inflows, inflow);
    live->replica->has_news = true;
    timer_start(live->replica->timer, 0);
}

static bool has_running(const struct job *job, bool only_remote)
{
    for (guint i = 0; i < job->processes->len; i++) {
        const struct process *process = job->processes->pdata[i];
        if (process->ending == WIRE_RUNNING && (!only_remote || process->host != job->host))
            return true;
    }
    return false;
}

void replica_settle(struct live_job *live)
{
    struct replica *replica = live->replica;
    replica->has_news = false;
    if (has_running(live->job, false))
        replica->held_us = 0;
    stragglers_mark_hosts(live);
    live_job_settle(live);
    if (live->job->state == JOB_RUNNING)
        plan_review(replica);
}

static bool has_more_coming(const struct replica *replica)
{
    for (guint i = 0; i < replica->inflows->len; i++)
        if (((const struct inflow *)replica->inflows->pdata[i])->has_more)
            return true;
    return false;
}

/* A process that is known runs until its last figures have come. Only the root can tell that ranks
 * are missing. */
bool replica_holds(struct live_job *live)
{
    struct replica *replica = live->replica;
    if (!replica)
        return false;
    if (!replica->held_us || has_more_coming(replica))
        replica->held_us = g_get_monotonic_time();
    const int64_t held_ms = ms_since(replica->held_us);
    if (spool_down_awaits(live, replica->held_us) || held_ms < HOLD_MS ||
        g_get_monotonic_time() < replica->expects_until_us ||
        (held_ms < HOLD_FOR_RANKS_MS && !live->outflow && stragglers_are_unheard(live->job))) {
        plan_review(replica);
        return true;
    }
    replica->held_us = 0;
    return false;
}

bool replica_is_awaited(const struct live_job *live)
{
    return live->replica && (live->replica->held_us || has_running(live->job, true));
}

bool replica_has_children(const struct live_job *live)
{
    return live->replica && live->replica->inflows->len;
}

bool replica_has_lost_hosts(const struct live_job *live)
{
    for (guint i = 0; i < live->job->hosts->len; i++)
        if (job_host_at(live->job, i)->lost_ns)
            return true;
    return false;
}

const GPtrArray *replica_inflows(const struct live_job *live)
{
    return live->replica ? live->replica->inflows : NULL;
}

void replica_stamp_clocks(struct live_job *live)
{
    for (guint i = 0; live->replica && i < live->replica->inflows->len; i++)
        host_clocks_stamp(((struct inflow *)live->replica->inflows->pdata[i])->peer, live->job);
}

struct relay_pace replica_pace(const struct live_job *live)
{
    return live->outflow   ? live->outflow->pace
           : live->replica ? live->replica->pace
                           : (struct relay_pace){0};
}

void replica_send_orders(struct live_job *live)
{
    for (guint i = 0; live->replica && i < live->replica->inflows->len; i++)
        orders_send_down(live->replica->inflows->pdata[i]);
}

void replica_pull(struct live_job *live)
{
    for (guint i = 0; live->replica && i < live->replica->inflows->len; i++) {
        const struct inflow *inflow = live->replica->inflows->pdata[i];
        struct wire_writer frame = inflow_frame(inflow);
        peer_send(inflow->peer, LINK_PULL, &frame);
    }
}
