#include "daemon/jobs/intake.h"

#include "daemon/jobs/jobs.h"
#include "daemon/jobs/quotas.h"
#include "daemon/jobs/scoring.h"
#include "daemon/jobs/sources.h"
#include "daemon/reports/apply.h"
#include "lib/base/text.h"
#include "lib/model/history.h"
#include "lib/store/experiment.h"

#define START_SLACK_NS INT64_C(100000000)

static void note_output_elsewhere(struct live_job *live, const char *why)
{
    g_autofree char *warning = g_strdup_printf(
        "PERFD_OUTPUT was not used: %s. Copy the results out with `perfctl save %s DIR`", why,
        live->job->id);
    job_warn(live->job, warning);
}

/* The program is running already, so a bad PERFD_OUTPUT must not cost it its results. */
static struct live_job *start_job(struct jobs *jobs, struct job_plan plan, struct error *err)
{
    struct live_job *live = jobs_start(jobs, &plan, err);
    if (!plan.output)
        return live;
    if (live && live->job->directory[0]) {
        experiment_write_settings(live->job->directory, live->job, NULL);
        return live;
    }
    g_autofree char *why =
        g_strdup(live ? "this daemon writes only to its own directory" : err->message);
    plan.output = NULL;
    if (live || (live = jobs_start(jobs, &plan, err)))
        note_output_elsewhere(live, why);
    return live;
}

static struct live_job *job_for(struct daemon *daemon, struct sender sender,
                                const struct process_record *record, struct error *err)
{
    g_autofree char *token = text_valid(record->token.text, record->token.length);
    struct live_job *live = jobs_find_token(daemon->jobs, sender.uid, token);
    /* A file may have waited for longer than its job stayed in memory. */
    if (live || (sender.is_file && (live = jobs_revive(daemon->jobs, sender.uid, token))))
        return live;
    g_autofree char *command = text_valid(record->command.text, record->command.length);
    g_autofree char *output = g_strndup(record->output.text, record->output.length);
    const struct job_plan plan = {.uid = sender.uid,
                                  .token = token,
                                  .command = command,
                                  .output = output[0] ? output : NULL,
                                  .start_ns = (int64_t)record->start_ns};
    return start_job(daemon->jobs, plan, err);
}

/* An exec that the client could not announce shows as a new process in the old one's place. */
static void end_predecessor(const struct source *source)
{
    const struct process *process = source_process(source);
    for (guint i = 0; i < source->index; i++) {
        struct source *other = source->live->sources->pdata[i];
        const struct process *old = source_process(other);
        if (old->ending == WIRE_RUNNING && !old->is_runner && !other->is_remote &&
            old->pid == process->pid && old->birth == process->birth &&
            other->own_pid == source->own_pid && old->start_ns <= process->start_ns)
            source_end(other, WIRE_EXECED, 0);
    }
}

/* A process dates its start by the wall clock. If that has been set during the job, then perhaps
 * before the process began, perhaps after, and perhaps both. */
static int64_t start_of(const struct job *job, const struct message *message)
{
    const int64_t said_ns = (int64_t)message->process.start_ns, step_ns = job_clock_step_ns(job);
    if (!step_ns)
        return said_ns;
    const int64_t latest_ns = job_now_ns(job) - (int64_t)message->header.elapsed_ns;
    const int64_t readings[] = {said_ns - step_ns, said_ns};
    for (size_t i = 0; i < G_N_ELEMENTS(readings); i++)
        if (readings[i] > job->start_ns - START_SLACK_NS &&
            readings[i] - START_SLACK_NS < latest_ns)
            return MAX(readings[i], 0);
    return MAX(latest_ns, 0);
}

static void describe(struct source *source, const struct message *message)
{
    const struct process_record *record = &message->process;
    struct job *job = source->live->job;
    struct process *process = job_edit_process(job, source->index);
    process->parent_id = record->parent_id;
    process->command =
        definitions_text(job->definitions, record->command.text, record->command.length);
    process->step = definitions_text(job->definitions, record->step.text, record->step.length);
    process->clock = definitions_text(job->definitions, record->clock.text, record->clock.length);
    process->start_ns = start_of(job, message);
    process->latest_ns = process->start_ns;
    process->slice_ns = (int64_t)record->slice_ns;
    job->start_ns = MIN(job->start_ns, process->start_ns);
    source->own_pid = record->pid;
}

static struct source *admit(struct daemon *daemon, struct sender sender,
                            const struct message *message, struct error *err)
{
    if (message->header.ending == WIRE_RUNNING && !quota_admit_process(daemon, sender.uid, err))
        return NULL;
    struct live_job *live = job_for(daemon, sender, &message->process, err);
    if (!live)
        return NULL;
    struct source *source = sources_find(daemon->sources, sender.uid, message->header.process_id);
    if (source) /* its job has just been revived */
        return source;
    pid_t pid = sender.is_file ? message->process.pid : sender.pid;
    source = sources_add(daemon->sources, live, message->header.process_id, pid, err);
    if (source) {
        describe(source, message);
        end_predecessor(source);
    }
    return source;
}

static void take(struct source *source, const struct message *message)
{
    const struct process *before = source_process(source);
    bool must_settle = before->sequence == 0 || before->ending != message->header.ending;
    if (!source->names)
        source->names = wire_names_create();
    const int64_t start_ns = before->latest_ns;
    g_autoptr(GArray) changes = changes_create();
    message_apply(message, source->live->job, source->index, source->names, changes);
    history_append(source->live->job, job_edit_process(source->live->job, source->index), changes);
    scoring_take_report(source->live, source->index, start_ns, changes, false);
    if (must_settle)
        source_settle(source);
    else
        live_job_changed(source->live);
}

static enum intake_verdict judge(struct daemon *daemon, struct sender sender, struct source *source,
                                 const struct message *message, struct intake *result)
{
    const struct header_record *header = &message->header;
    const bool is_full = header->flags & WIRE_FULL;
    if (!source && !is_full)
        return INTAKE_NEEDS_FULL;
    if (!source && !(message_check(message, NULL, 0, &result->error) &&
                     (source = admit(daemon, sender, message, &result->error))))
        return INTAKE_REFUSED;

    const struct process *process = source_process(source);
    result->source = source;
    if (process->is_runner || source->is_remote) {
        error_set(&result->error, ERROR_INVALID, "its process id is %s",
                  process->is_runner ? "a runner's" : "in use on another host");
        return INTAKE_REFUSED;
    }
    if (header->sequence <= process->sequence)
        return INTAKE_TAKEN;
    if (!is_full && (!source->names || header->sequence != process->sequence + 1))
        return INTAKE_NEEDS_FULL;
    if (!message_check(message, process, is_full ? 0 : source->names->len, &result->error))
        return INTAKE_REFUSED;
    take(source, message);
    return INTAKE_TAKEN;
}

static enum intake_verdict hold_or_judge(struct daemon *daemon, struct sender sender,
                                         struct message *message, const void *data, size_t size,
                                         struct intake *result)
{
    result->source = sources_find(daemon->sources, sender.uid, message->header.process_id);
    if (result->source && batch_hold(result->source, message, data, size))
        return INTAKE_TAKEN;
    message_decode_ahead(message);
    return judge(daemon, sender, result->source, message, result);
}

void intake_report(struct daemon *daemon, struct sender sender, const void *data, size_t size,
                   struct intake *result)
{
    struct message message;
    result->verdict =
        message_open(&message, data, size, &result->error) &&
                quota_admit_message(daemon, sender.uid, size, message.header.ending != WIRE_RUNNING,
                                    &result->error)
            ? hold_or_judge(daemon, sender, &message, data, size, result)
            : INTAKE_REFUSED;
    result->live = result->verdict == INTAKE_TAKEN ? result->source->live : NULL;
    result->sequence = message.header.sequence;
    result->is_full = message.header.flags & WIRE_FULL;
    result->wants_ack = message.header.flags & WIRE_WANT_ACK;
}
