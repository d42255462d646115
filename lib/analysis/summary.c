/* The JOB object that heads every result. */
#include "lib/analysis/analysis.h"

#include "lib/analysis/core/result.h"
#include "lib/analysis/core/trace_totals.h"
#include "lib/analysis/core/warnings.h"
#include "lib/wire/scheduler.h"

#define SCHEDULER_IDS_KEPT 64

static void put_times(json_t *summary, const struct job *job)
{
    g_autoptr(GDateTime) start = g_date_time_new_from_unix_utc(job->start_ns / 1000000000);
    g_autofree char *started = start ? g_date_time_format_iso8601(start) : NULL;
    double age_s = seconds_of(job_now_ns(job)) - seconds_of(job_latest_ns(job));
    bool is_dated = job->state != JOB_IMPORTED || job->start_ns != 0;
    put_text(summary, "started", is_dated ? started : NULL);
    put_real(summary, "start_time", is_dated ? seconds_of(job->start_ns) : NAN);
    put_real(summary, "age_s", job->state == JOB_RUNNING ? MAX(age_s, 0) : NAN);
}

/* How the command of `perfctl run` ended. */
static void put_outcome(json_t *summary, const struct job *job)
{
    const struct process *runner = job->state == JOB_RUNNING ? NULL : job_deciding_runner(job);
    enum wire_ending ending = runner ? runner->ending : WIRE_RUNNING;
    put(summary, "exit_status", ending == WIRE_EXITED ? json_integer(runner->status) : NULL);
    put(summary, "signal", ending == WIRE_SIGNALLED ? json_integer(runner->status) : NULL);
}

static void put_sizes(json_t *summary, const struct scope *scope)
{
    uint64_t threads = 0;
    for (guint i = 0; i < scope->members->len; i++)
        threads += scope_member(scope, i)->process->threads->len;
    put_count(summary, "steps", scope->steps);
    put_count(summary, "processes", scope->members->len);
    put_count(summary, "threads", threads);
}

static uint64_t dropped_events(const struct job *job)
{
    uint64_t dropped = job->spool_given_up + trace_events_astray(job);
    for (guint i = 0; i < job->processes->len; i++) {
        const struct process *process = job->processes->pdata[i];
        dropped += process->dropped_events + process->trace.dropped;
    }
    return dropped;
}

/* A job that was started without `perfctl run` may be known only by its processes. */
static const char *command_of(const struct scope *scope)
{
    const char *command = scope->job->command;
    if ((command && *command) || scope->members->len == 0)
        return command;
    return scope_member(scope, 0)->process->command;
}

static uint64_t ranks_of(const struct scope *scope)
{
    bool is_sum = scope->job->lacks & LACKS_RANKS && scope->members->len;
    return is_sum ? (uint64_t)MAX(scope_member(scope, 0)->process->size, 0) : scope->ranks;
}

static void put_lacks(json_t *summary, const struct job *job)
{
    static const char *const names[] = {"history", "time", "paths", "ranks"};
    json_t *lacks = put_array(summary, "lacks");
    for (size_t bit = 0; bit < G_N_ELEMENTS(names); bit++)
        if (job->lacks >> bit & 1)
            json_array_append_new(lacks, json_string(names[bit]));
}

/* Each word of its processes' ids, once. Past the limit a job is still found by its first steps. */
static GPtrArray *scheduler_ids_of(const struct job *job)
{
    GPtrArray *ids = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < job->processes->len && ids->len < SCHEDULER_IDS_KEPT; i++) {
        const char *own = ((const struct process *)job->processes->pdata[i])->scheduler_ids;
        g_auto(GStrv) words =
            own && g_hash_table_add(seen, (void *)own) ? g_strsplit(own, " ", 0) : NULL;
        for (char **word = words; word && *word; word++)
            if (strchr(*word, ':') &&
                !g_ptr_array_find_with_equal_func(ids, *word, g_str_equal, NULL))
                g_ptr_array_add(ids, g_strdup(*word));
    }
    return ids;
}

/* A job of several steps goes by the id that they share. */
static void put_scheduler(json_t *summary, const struct job *job)
{
    g_autoptr(GPtrArray) ids = scheduler_ids_of(job);
    g_autofree char *first = ids->len ? g_strdup(ids->pdata[0]) : NULL;
    g_autofree char *whole = first ? g_strndup(first, strcspn(first, ".")) : NULL;
    for (guint i = 1; first && whole && i < ids->len; i++)
        if (scheduler_ids_match(ids->pdata[i], whole))
            first[strlen(whole)] = '\0';
    g_auto(GStrv) parts = g_strsplit(first ? first : "", ":", 2);
    g_ptr_array_add(ids, NULL);
    g_autofree char *all = g_strjoinv(" ", (char **)ids->pdata);
    put_text(summary, "scheduler", parts[0]);
    put_text(summary, "scheduler_id", parts[0] ? parts[1] : NULL);
    put_text(summary, "scheduler_ids", first ? all : NULL);
}

json_t *analysis_summary(const struct job *job)
{
    struct scope scope;
    scope_whole(&scope, job);
    json_t *summary = json_object();
    put_text(summary, "id", job->id);
    put_text(summary, "state", job_state_name(job->state));
    put_count(summary, "ranks", ranks_of(&scope));
    put_real(summary, "wall_s", job_has_wall_time(job) ? seconds_of(scope_span_ns(&scope)) : NAN);
    put_lacks(summary, job);
    put_count(summary, "dropped_events", dropped_events(job));
    put(summary, "warnings", warnings_of(&scope));
    put(summary, "trace", trace_summary(job));
    put_text(summary, "command", command_of(&scope));
    put_text(summary, "directory", job->directory);
    put_text(summary, "host", job->host);
    put_text(summary, "token", job->token);
    put_scheduler(summary, job);
    put_times(summary, job);
    put_outcome(summary, job);
    put_sizes(summary, &scope);
    scope_clear(&scope);
    return summary;
}
