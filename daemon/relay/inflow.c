#include "daemon/relay/inflow.h"

#include "daemon/base/log.h"
#include "daemon/jobs/jobs.h"
#include "daemon/jobs/quotas.h"
#include "daemon/jobs/scoring.h"
#include "daemon/relay/orders_down.h"
#include "daemon/relay/outflow.h"
#include "daemon/relay/readings.h"
#include "daemon/relay/replica.h"
#include "daemon/relay/spool_down.h"
#include "daemon/relay/times.h"
#include "daemon/reports/apply.h"
#include "lib/anomaly/learned/model.h"
#include "lib/base/text.h"
#include "lib/clock/fit.h"
#include "lib/clock/now.h"
#include "lib/model/hosts.h"
#include "lib/wire/launcher.h"

#define STATE "inflows" /* by stream */
#define NOTES_MAX 256   /* settings of a job, and warnings from below */

struct confirm {
    struct inflow *inflow; /* NULL once that has ended */
    uint64_t question;
};

struct inflow *inflow_find(struct peer *child, uint64_t stream)
{
    GHashTable *inflows = peer_state(child, STATE);
    return inflows ? g_hash_table_lookup(inflows, &stream) : NULL;
}

struct wire_writer inflow_frame(const struct inflow *inflow)
{
    struct wire_writer frame = heap_writer();
    wire_put_uint(&frame, inflow->stream);
    return frame;
}

static struct inflow *begin(struct peer *child, uint64_t stream, struct live_job *live,
                            int64_t epoch_ns)
{
    struct inflow *inflow = g_new(struct inflow, 1);
    *inflow = (struct inflow){
        .peer = child,
        .stream = stream,
        .live = live,
        .epoch_ns = epoch_ns,
        .names = wire_names_create(),
        .sites = g_ptr_array_new(),
        .paths = g_ptr_array_new(),
        .sources = g_ptr_array_new(),
        .confirms = g_ptr_array_new(),
        .must_settle = true,
    };
    g_ptr_array_add(inflow->paths, live->job->lists.paths->pdata[0]);
    if (!peer_state(child, STATE))
        peer_set_state(child, STATE, g_hash_table_new(g_int64_hash, g_int64_equal),
                       (GDestroyNotify)g_hash_table_unref);
    g_hash_table_insert(peer_state(child, STATE), &inflow->stream, inflow);
    job_edit_host(live->job, inflow_host(inflow, child->host))->via = NULL;
    replica_add(live, inflow);
    return inflow;
}

void inflow_end(struct inflow *inflow)
{
    const int64_t heard_ns = inflow->live->job->epoch_ns + inflow->peer->heard_us * 1000;
    spool_down_forget(inflow);
    for (guint i = 0; i < inflow->sources->len; i++) {
        struct source *source = inflow_source(inflow, i);
        if (!source)
            continue;
        source->inflow = NULL;
        if (source_process(source)->ending == WIRE_RUNNING && !source->lost_ns)
            source->lost_ns =
                MAX(heard_ns, job_edit_process(source->live->job, source->index)->latest_ns);
    }
    for (guint i = 0; i < inflow->confirms->len; i++)
        ((struct confirm *)inflow->confirms->pdata[i])->inflow = NULL;
    g_hash_table_remove(peer_state(inflow->peer, STATE), &inflow->stream);
    replica_remove(inflow->live, inflow);
    g_array_unref(inflow->names);
    g_ptr_array_unref(inflow->sites);
    g_ptr_array_unref(inflow->paths);
    g_ptr_array_unref(inflow->sources);
    g_ptr_array_unref(inflow->confirms);
    g_free(inflow);
}

void inflow_hear_down(struct peer *child)
{
    GHashTable *inflows = peer_state(child, STATE);
    g_autoptr(GList) all = inflows ? g_hash_table_get_values(inflows) : NULL;
    for (const GList *at = all; at; at = at->next)
        inflow_end(at->data);
}

static void take_setting(struct inflow *inflow, struct wire_reader *fields)
{
    struct job *job = inflow->live->job;
    struct metadatum setting = {.key = get_text(fields, job)};
    setting.value = get_text(fields, job);
    for (guint i = 0; i < job->settings->len; i++)
        if (g_array_index(job->settings, struct metadatum, i).key == setting.key)
            return;
    if (job->settings->len < NOTES_MAX)
        g_array_append_val(job->settings, setting);
}

static void take_warning(struct inflow *inflow, struct wire_reader *fields)
{
    struct job *job = inflow->live->job;
    const char *host = get_optional(fields, job), *text = get_text(fields, job);
    g_autofree char *warning = host ? g_strdup_printf("on %s: %s", host, text) : g_strdup(text);
    if (job->warnings->len < NOTES_MAX)
        job_warn(job, warning);
}

static void take_model(struct inflow *inflow, struct wire_reader *fields)
{
    struct live_job *live = inflow->live;
    wire_get_string(fields);
    if (live->has_model)
        return;
    const char *text = get_text(fields, live->job);
    struct model *model = model_parse(text, "of this job", &inflow->fault);
    fields->failed |= !model;
    if (model)
        scoring_use_model(live, model);
    if (model && live->outflow)
        live->outflow->model = text;
}

static void confirm_stored(void *context, bool stored)
{
    g_autofree struct confirm *confirm = context;
    struct inflow *inflow = confirm->inflow;
    if (!inflow)
        return;
    g_ptr_array_remove(inflow->confirms, confirm);
    struct wire_writer frame = inflow_frame(inflow);
    if (stored)
        wire_put_uint(&frame, confirm->question);
    else
        wire_put_string(&frame, "it could not be stored");
    peer_send(inflow->peer, stored ? LINK_STORED : LINK_REFUSED, &frame);
    if (!stored)
        inflow_end(inflow);
}

static void settle(struct inflow *inflow)
{
    if (inflow->must_settle)
        replica_settle(inflow->live);
    else
        live_job_changed(inflow->live);
    inflow->must_settle = false;
}

static void take_confirm(struct inflow *inflow, struct wire_reader *fields)
{
    struct confirm *confirm = g_new(struct confirm, 1);
    *confirm = (struct confirm){inflow, wire_get_uint(fields)};
    g_ptr_array_add(inflow->confirms, confirm);
    settle(inflow);
    live_job_store(inflow->live, confirm_stored, confirm);
}

static void (*const takers[])(struct inflow *inflow, struct wire_reader *fields) = {
    [UPDATE_SETTING] = take_setting,      [UPDATE_WARNING] = take_warning,
    [UPDATE_NAME] = inflow_take_name,     [UPDATE_ORIGIN] = inflow_take_origin,
    [UPDATE_SITE] = inflow_take_site,     [UPDATE_PATH] = inflow_take_path,
    [UPDATE_HOST] = inflow_take_host,     [UPDATE_PROCESS] = inflow_take_process,
    [UPDATE_REPORT] = inflow_take_report, [UPDATE_READING] = inflow_take_reading,
    [UPDATE_CONFIRM] = take_confirm,      [UPDATE_MODEL] = take_model,
};

void inflow_refuse(struct peer *child, uint64_t stream, const char *why)
{
    struct wire_writer frame = heap_writer();
    wire_put_uint(&frame, stream);
    wire_put_string(&frame, why);
    peer_send(child, LINK_REFUSED, &frame);
}

/* What is wrong with one job must not cost the others their connection. False if it has ended. */
static bool take_records(struct inflow *inflow, struct wire_reader records)
{
    struct wire_reader fields = {0};
    uint64_t type = 0;
    inflow->fault.message[0] = '\0';
    /* Last reports may be among them. */
    fields.failed = !quota_admit_message(inflow->live->daemon, inflow->live->job->uid,
                                         (size_t)(records.end - records.at), true, &inflow->fault);
    while (!fields.failed && wire_next_record(&records, &type, &fields) && type != UPDATE_CLOSE)
        if (type < G_N_ELEMENTS(takers) && takers[type])
            takers[type](inflow, &fields);
    if (!fields.failed && !records.failed)
        return type != UPDATE_CLOSE;
    if (!inflow->fault.message[0])
        error_set(&inflow->fault, ERROR_INVALID, "a record of type %u is malformed",
                  (unsigned)type);
    inflow_refuse(inflow->peer, inflow->stream, inflow->fault.message);
    log_about(inflow->live->job->uid, "job %s: refused figures of %s: %s", inflow->live->job->id,
              inflow->peer->host, inflow->fault.message);
    g_autofree char *warning = g_strdup_printf("figures of %s were refused: %s", inflow->peer->host,
                                               inflow->fault.message);
    if (inflow->live->job->warnings->len < NOTES_MAX)
        job_warn(inflow->live->job, warning);
    return false;
}

/* A late one may be of a job that has left memory meanwhile. */
static struct live_job *job_announced(struct peer *child, struct wire_reader *fields,
                                      int64_t *epoch_ns, struct error *err)
{
    struct jobs *jobs = child->daemon->jobs;
    struct job_plan plan = {.uid = (uid_t)wire_get_below(fields, UINT32_MAX)};
    const int64_t start_ns = get_time(fields), said_ns = wire_get_int(fields);
    fields->failed |= !clock_is_epoch(said_ns);
    *epoch_ns = fields->failed ? 0 : said_ns;
    plan.start_ns = time_between_epochs(child, *epoch_ns, now_epoch_ns(), start_ns);
    const bool is_late = wire_get_uint(fields);
    const struct wire_string token = wire_get_string(fields), command = wire_get_string(fields);
    g_autofree char *token_text = text_valid(token.text, token.length);
    g_autofree char *command_text = text_valid(command.text, command.length);
    plan.token = token_text;
    plan.command = command_text;
    error_set(err, ERROR_INVALID, "its key is not for this job");
    if (child->grant.token)
        return g_str_equal(plan.token, child->grant.token)
                   ? jobs_find_token(jobs, child->grant.uid, plan.token)
                   : NULL;
    error_set(err, ERROR_INVALID, "its announcement is malformed");
    if (fields->failed || token.length == 0 || token.length > 4 * (size_t)LAUNCH_TOKEN_MAX)
        return NULL;
    struct live_job *live = jobs_find_token(jobs, plan.uid, plan.token);
    if (!live && is_late)
        live = jobs_revive(jobs, plan.uid, plan.token);
    return live ? live : jobs_start(jobs, &plan, err);
}

static bool has_room(struct peer *child, struct error *err)
{
    GHashTable *inflows = peer_state(child, STATE);
    return !inflows || g_hash_table_size(inflows) < LINK_STREAMS_MAX ||
           error_set(err, ERROR_LIMIT, "a child may send %d jobs at a time", LINK_STREAMS_MAX);
}

static bool job_has_room(const struct peer *child, const struct live_job *live, struct error *err)
{
    const GPtrArray *inflows = replica_inflows(live);
    unsigned count = 0;
    for (guint i = 0; inflows && i < inflows->len; i++)
        count += ((const struct inflow *)inflows->pdata[i])->peer == child;
    return count < LINK_JOB_STREAMS_MAX ||
           error_set(err, ERROR_LIMIT, "a child may send %d parts of one job at a time",
                     LINK_JOB_STREAMS_MAX);
}

static struct inflow *open_stream(struct peer *child, uint64_t stream, struct wire_reader records)
{
    struct error err = {0};
    struct wire_reader fields;
    uint64_t type = 0;
    int64_t epoch_ns = 0;
    struct live_job *live =
        wire_next_record(&records, &type, &fields) && type == UPDATE_JOB && has_room(child, &err)
            ? job_announced(child, &fields, &epoch_ns, &err)
            : NULL;
    if (live && !job_has_room(child, live, &err))
        live = NULL;
    if (!live && type != UPDATE_CLOSE)
        inflow_refuse(child, stream, err.message);
    return live ? begin(child, stream, live, epoch_ns) : NULL;
}

void inflow_take_update(struct peer *child, struct wire_reader *fields)
{
    const uint64_t stream = wire_get_uint(fields);
    const bool has_more = wire_get_uint(fields);
    struct inflow *inflow = inflow_find(child, stream);
    const bool is_first = !inflow;
    if (fields->failed || (!inflow && !(inflow = open_stream(child, stream, *fields))))
        return;
    inflow->has_more = has_more;
    const bool goes_on = take_records(inflow, *fields);
    settle(inflow);
    if (!goes_on)
        inflow_end(inflow);
    else if (is_first)
        orders_send_down(inflow);
}
