#include "daemon/alerts.h"

#include "daemon/log.h"

static void log_event(struct live_job *live, const struct anomaly *event)
{
    const struct job *job = live->job;
    const struct anomaly_row *row =
        anomaly_row_at(job->anomalies, g_array_index(event->rows, uint32_t, 0));
    const struct path *path = event->path == NO_INDEX ? NULL : job->lists.paths->pdata[event->path];
    g_autofree char *who =
        row->rank == NO_RANK ? g_strdup("a process") : g_strdup_printf("rank %d", row->rank);
    g_autofree char *others =
        event->rows->len > 1 ? g_strdup_printf(" and %u more", event->rows->len - 1) : g_strdup("");
    log_about(job->uid, "job %s of uid %u: anomaly from %.1f s on: %s%s, in %.200s, cause %s",
              job->id, job->uid, (double)MAX(event->start_ns - job->start_ns, 0) / 1e9, who, others,
              path ? path->region->name : "unknown code", anomaly_cause_name(event->cause));
}

/* Something more to do about an event is one more row. */
static void (*const reactions[])(struct live_job *live, const struct anomaly *event) = {
    log_event,
};

void alerts_raise(struct live_job *live, const struct anomaly *event)
{
    for (size_t i = 0; i < G_N_ELEMENTS(reactions); i++)
        reactions[i](live, event);
}
