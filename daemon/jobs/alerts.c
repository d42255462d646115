#include "daemon/jobs/alerts.h"

#include "daemon/base/log.h"
#include "lib/anomaly/periodic.h"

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

static void react(struct live_job *live, const struct anomaly *event)
{
    for (size_t i = 0; i < G_N_ELEMENTS(reactions); i++)
        reactions[i](live, event);
}

/* By its start, since its place in the log can change. */
static bool is_among(const GArray *starts, const struct anomaly *event)
{
    for (guint i = 0; i < starts->len; i++)
        if (g_array_index(starts, int64_t, i) == event->start_ns)
            return true;
    return false;
}

void alerts_raise(struct live_job *live, guint fresh, GArray *held)
{
    const struct anomaly_log *log = live->job->anomalies;
    if (fresh == 0 && held->len == 0)
        return;
    g_autofree int64_t *periods_ns = events_periods_ns(log);
    g_autoptr(GArray) was_held = g_array_copy(held);
    g_array_set_size(held, 0);
    for (guint i = 0; i < log->events->len; i++) {
        const struct anomaly *event = anomaly_at(log, i);
        if (i < log->events->len - fresh && !is_among(was_held, event))
            continue;
        if (!periods_ns[i])
            react(live, event);
        else if (event->is_open)
            g_array_append_vals(held, &event->start_ns, 1);
    }
}
