#include "daemon/relay/upward.h"

#include "daemon/base/log.h"
#include "daemon/jobs/batch.h"
#include "daemon/jobs/jobs.h"
#include "daemon/link/link.h"
#include "daemon/relay/outflow.h"
#include "daemon/relay/replica.h"
#include "daemon/relay/unsent.h"
#include "lib/base/text.h"

#define PATIENCE_MS 30000
#define REASON_MAX 512
#define REST "rest"    /* beats until the disk is looked at again */
#define REST_BEATS 600 /* for jobs that the parent has refused */

/* Each job is the first in its turn, so that a large one cannot crowd out the others. */
void upward_flush(struct daemon *daemon)
{
    const GPtrArray *jobs = jobs_all(daemon->jobs);
    const guint first = g_random_int() >> 1;
    for (guint i = 0; i < jobs->len; i++)
        outflow_flush(jobs->pdata[(first + i) % jobs->len]);
}

bool upward_has_unsent(struct daemon *daemon)
{
    const GPtrArray *jobs = jobs_all(daemon->jobs);
    for (guint i = 0; i < jobs->len; i++)
        if (outflow_is_owed(jobs->pdata[i]))
            return true;
    return link_has_parent(daemon->link) && unsent_find(daemon, false);
}

int64_t upward_patience_ms(struct daemon *daemon)
{
    if (!upward_has_unsent(daemon))
        return 0;
    if (link_parent(daemon->link))
        return peer_state(link_parent(daemon->link), REST) ? 0 : LINK_BEAT_MS;
    const int64_t away_ms = ms_since(link_parent_lost_us(daemon->link));
    return CLAMP(PATIENCE_MS - away_ms, 0, LINK_BEAT_MS);
}

bool upward_is_busy(const struct live_job *live)
{
    return outflow_is_owed(live) && link_parent(live->daemon->link) && !live->outflow->refused_us;
}

struct live_job *upward_job(struct peer *parent, struct wire_reader *fields)
{
    const GPtrArray *jobs = jobs_all(parent->daemon->jobs);
    const uint64_t stream = wire_get_uint(fields);
    for (guint i = 0; stream && i < jobs->len; i++)
        if (outflow_stream(jobs->pdata[i]) == stream)
            return jobs->pdata[i];
    return NULL;
}

/* Jobs that ended while the parent was away come back from disk a few at a time. */
void upward_hear_beat(struct peer *parent)
{
    unsigned rest = GPOINTER_TO_UINT(peer_state(parent, REST));
    if (rest)
        rest--;
    else if (peer_backlog(parent) < LINK_PART_MAX && !unsent_find(parent->daemon, true))
        rest = REST_BEATS;
    peer_set_state(parent, REST, GUINT_TO_POINTER(rest), NULL);
    upward_flush(parent->daemon);
}

void upward_hear_room(struct peer *parent)
{
    upward_flush(parent->daemon);
}

void upward_hear_down(struct peer *parent)
{
    const GPtrArray *jobs = jobs_all(parent->daemon->jobs);
    for (guint i = 0; i < jobs->len; i++) {
        struct outflow *outflow = ((struct live_job *)jobs->pdata[i])->outflow;
        if (outflow) {
            outflow_reset(outflow);
            outflow->refused_us = 0;
        }
    }
    jobs_review(parent->daemon->jobs);
}

void upward_take_stored(struct peer *parent, struct wire_reader *fields)
{
    struct live_job *live = upward_job(parent, fields);
    if (live)
        outflow_take_stored(live->outflow, wire_get_uint(fields));
}

/* With no reason, the parent has only forgotten the stream. */
void upward_take_refused(struct peer *parent, struct wire_reader *fields)
{
    struct live_job *live = upward_job(parent, fields);
    const struct wire_string text = wire_get_string(fields);
    if (!live)
        return;
    g_autofree char *why = text_valid(text.text, MIN(text.length, REASON_MAX));
    if (why[0] && !live->outflow->refused_us)
        log_about(live->job->uid, "job %s: the parent %s has refused it: %s", live->job->id,
                  parent->host, why);
    outflow_reset(live->outflow);
    live->outflow->refused_us = why[0] ? g_get_monotonic_time() : 0;
    outflow_touch(live);
    jobs_review(parent->daemon->jobs);
}

void upward_take_pull(struct peer *parent, struct wire_reader *fields)
{
    struct live_job *live = upward_job(parent, fields);
    if (!live)
        return;
    replica_pull(live);
    batch_release(live);
    GArray *told = live->outflow->stream->told;
    for (guint i = 0; i < told->len; i++)
        g_array_index(told, struct told, i).is_due = true;
    outflow_flush(live);
}
