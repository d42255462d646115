/* A child's processes, as those of the job. */
#include "daemon/relay/inflow.h"
#include "daemon/relay/times.h"
#include "daemon/reports/apply.h"
#include "lib/model/history.h"
#include "lib/model/hosts.h"

#define INDEX_MAX (1u << 22)

/* What a REPORT has before its records. */
struct report {
    struct message message;
    int64_t latest_ns, interval_ns, lost_ns;
    enum halt halt;
    uint32_t filter_term;
    double seconds_per_tick;
};

/* A process is taken for remote by the name of its host, also after a restart. */
const char *inflow_host(struct inflow *inflow, const char *name)
{
    struct job *job = inflow->live->job;
    g_autofree char *other = g_str_equal(name, job->host) ? g_strconcat(name, "+", NULL) : NULL;
    name = job_text(job, other ? other : name);
    if (!job_host(job, name))
        job_edit_host(job, name);
    return name;
}

void inflow_take_host(struct inflow *inflow, struct wire_reader *fields)
{
    struct job *job = inflow->live->job;
    const char *name = inflow_host(inflow, get_text(fields, job));
    const char *via = get_optional(fields, job);
    via = inflow_host(inflow, via ? via : inflow->peer->host);
    if (job_host(job, name)->via != via && via != name)
        job_edit_host(job, name)->via = via;
}

static struct source *described(const struct inflow *inflow, uint64_t index)
{
    return index < inflow->sources->len ? inflow->sources->pdata[index] : NULL;
}

struct source *inflow_source(const struct inflow *inflow, uint64_t index)
{
    struct source *source = described(inflow, index);
    return source && source->inflow == inflow ? source : NULL;
}

static void read_description(struct inflow *inflow, struct wire_reader *fields,
                             struct process *process)
{
    struct job *job = inflow->live->job;
    process->parent_id = wire_get_below(fields, INT64_MAX);
    process->is_runner = wire_get_below(fields, 2);
    process->pid = (pid_t)wire_get_below(fields, INT32_MAX);
    process->birth = wire_get_uint(fields);
    process->start_ns = process->latest_ns = time_from_child(inflow, get_time(fields));
    process->slice_ns = (int64_t)wire_get_below(fields, FIELD_AMOUNT_MAX >> 8);
    process->host = inflow_host(inflow, get_text(fields, job));
    process->cpu = get_optional(fields, job);
    process->command = get_text(fields, job);
    process->step = get_text(fields, job);
    process->clock = get_text(fields, job);
}

static struct source *find_or_add(struct inflow *inflow, struct process *process)
{
    struct live_job *live = inflow->live;
    struct source *source = sources_find(live->daemon->sources, live->job->uid, process->id);
    if (source && (source->live != live || !source->is_remote)) {
        error_set(&inflow->fault, ERROR_INVALID, "one of its processes belongs elsewhere");
        return NULL;
    }
    if (source)
        return source;
    inflow->must_settle = true;
    live->job->start_ns = MIN(live->job->start_ns, process->start_ns);
    return sources_add_remote(live->daemon->sources, live, process, &inflow->fault);
}

void inflow_take_process(struct inflow *inflow, struct wire_reader *fields)
{
    const guint index = (guint)wire_get_below(fields, INDEX_MAX);
    struct process *process = process_create(wire_get_below(fields, (uint64_t)INT64_MAX + 1));
    read_description(inflow, fields, process);
    struct source *source = fields->failed ? NULL : find_or_add(inflow, process);
    fields->failed = !source;
    if (source) {
        source->inflow = inflow;
        source->slice_ns = process->slice_ns;
        if (index >= inflow->sources->len)
            g_ptr_array_set_size(inflow->sources, (int)index + 1);
        inflow->sources->pdata[index] = source;
    }
    process_unref(process);
}

static void read_report(struct inflow *inflow, struct wire_reader *fields, struct report *report)
{
    struct header_record *header = &report->message.header;
    header->sequence = wire_get_below(fields, FIELD_AMOUNT_MAX);
    header->flags = wire_get_uint(fields) & ~(uint64_t)WIRE_FULL; /* names are the stream's */
    report->latest_ns = time_from_child(inflow, get_time(fields));
    report->interval_ns = (int64_t)wire_get_below(fields, FIELD_AMOUNT_MAX >> 8);
    header->rank = (int32_t)wire_get_below(fields, MESSAGE_INDEX_MAX + 1) - 1;
    header->size = (int32_t)wire_get_below(fields, MESSAGE_INDEX_MAX);
    header->ending = (enum wire_ending)wire_get_below(fields, WIRE_ENDING_COUNT);
    header->status = (int32_t)wire_get_uint(fields);
    header->dropped_events = wire_get_below(fields, FIELD_AMOUNT_MAX);
    report->halt = (enum halt)wire_get_below(fields, HALT_COUNT);
    report->lost_ns = time_from_child(inflow, get_time(fields));
    report->filter_term = (uint32_t)wire_get_below(fields, MESSAGE_INDEX_MAX);
    report->seconds_per_tick = wire_get_number(fields);
    fields->failed |= report->seconds_per_tick < 0;
    report->message.body = *fields;
    message_decode_ahead(&report->message);
}

/* The report has the filter's terms from `filter_term` on, whatever was known of them here. */
static bool apply_figures(struct inflow *inflow, const struct source *source, struct report *report)
{
    struct job *job = inflow->live->job;
    if (!message_check(&report->message, source_process(source), inflow->names->len,
                       &inflow->fault))
        return false;
    struct process *process = job_edit_process(job, source->index);
    g_autoptr(GArray) changes = changes_create();
    g_array_set_size(process->filter_terms,
                     MIN(process->filter_terms->len, report->filter_term + 1));
    process->seconds_per_tick = report->seconds_per_tick;
    report->message.header.elapsed_ns = (uint64_t)MAX(report->latest_ns - process->start_ns, 0);
    message_apply(&report->message, job, source->index, inflow->names, changes);
    history_append(job, process, changes);
    return true;
}

/* A child that has restarted can be behind: it lacks what came after its last checkpoint. */
static void apply_standing(struct source *source, const struct report *report)
{
    const struct header_record *header = &report->message.header;
    struct process *process = job_edit_process(source->live->job, source->index);
    const bool has_ended_itself = process->ending != WIRE_RUNNING && !source->lost_ns;
    if (header->sequence >= process->sequence || !has_ended_itself) {
        process->ending = header->ending;
        process->status = header->status;
    }
    if (process->is_runner) {
        process->rank = header->rank;
        process->latest_ns = MAX(process->latest_ns, report->latest_ns);
    }
    process->halt = report->halt;
    process->slice_ns = report->interval_ns;
    source->lost_ns = report->lost_ns;
}

/* A busy parent may read the rest of a child's old connection after the start of its new one, so a
 * process belongs to whichever stream is not behind. What has changed since a stream's last report
 * includes all that changed since any later one. */
static bool claim(struct inflow *inflow, struct source *source, uint64_t sequence)
{
    if (!source->inflow || sequence >= source_process(source)->sequence)
        source->inflow = inflow;
    return source->inflow == inflow;
}

void inflow_take_report(struct inflow *inflow, struct wire_reader *fields)
{
    struct report report = {0};
    struct source *source = described(inflow, wire_get_uint(fields));
    read_report(inflow, fields, &report);
    if (!source || fields->failed || !claim(inflow, source, report.message.header.sequence))
        return;
    const struct process *before = source_process(source);
    inflow->must_settle |=
        before->ending != report.message.header.ending || source->lost_ns != report.lost_ns;
    if (report.message.header.sequence > before->sequence && !before->is_runner)
        fields->failed = !apply_figures(inflow, source, &report);
    if (!fields->failed)
        apply_standing(source, &report);
}
