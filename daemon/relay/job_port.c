#include "daemon/relay/job_port.h"

#include "daemon/jobs/jobs.h"
#include "daemon/link/listener.h"
#include "daemon/link/ticket.h"
#include "daemon/relay/replica.h"

#define LOOK_MS 100
/* After the job's end: for its nodes to hear that all is stored, and for lost ones to return. */
#define CHILDREN_MS 3000
#define LOST_HOSTS_MS 30000

struct job_port {
    struct listener *listener;
    char *ticket;
    struct event *timer;
    int64_t busy_us;
};

void job_port_close(struct live_job *live)
{
    struct job_port *port = g_steal_pointer(&live->port);
    if (!port)
        return;
    listener_close(port->listener);
    event_free(port->timer);
    g_free(port->ticket);
    g_free(port);
}

static void look(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct live_job *live = data;
    const int64_t now_us = g_get_monotonic_time();
    const int64_t wait_ms = replica_has_lost_hosts(live) ? LOST_HOSTS_MS
                            : replica_has_children(live) ? CHILDREN_MS
                                                         : 0;
    if (live->job->state == JOB_RUNNING || live_job_is_unsaved(live))
        live->port->busy_us = now_us;
    if (now_us - live->port->busy_us <= wait_ms * 1000) {
        timer_start(live->port->timer, LOOK_MS);
        return;
    }
    job_port_close(live);
    jobs_review(live->daemon->jobs);
}

static bool listen_for(struct live_job *live, struct ticket *ticket, struct error *err)
{
    if (!g_str_equal(ticket->token, live->job->token))
        return error_set(err, ERROR_INVALID, "the ticket is another job's");
    const struct listener_plan plan = {ticket->bound, ticket->port, ticket->root.secret,
                                       .key = ticket->nodes.public,
                                       .grant = {live->job->token, live->job->uid}};
    struct listener *listener = listener_open(live->daemon, &plan, err);
    if (!listener)
        return false;
    ticket->port = listener_port(listener);
    live->port = g_new(struct job_port, 1);
    *live->port =
        (struct job_port){listener, ticket_text(ticket),
                          evtimer_new(live->daemon->base, look, live), g_get_monotonic_time()};
    timer_start(live->port->timer, LOOK_MS);
    replica_open(live);
    return true;
}

const char *job_port_open(struct live_job *live, const char *text, const char *address,
                          struct error *err)
{
    struct ticket ticket;
    if (live->port)
        return live->port->ticket;
    if (text ? ticket_read(&ticket, text, err)
             : ticket_make(&ticket, live->job->token, address, err))
        listen_for(live, &ticket, err);
    ticket_clear(&ticket);
    if (text && live->port)
        replica_expect_nodes(live);
    return live->port ? live->port->ticket : NULL;
}
