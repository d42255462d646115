#include "lib/model/job.h"

#include "lib/clock/now.h"
#include "lib/model/anomalies.h"
#include "lib/model/hosts.h"

#define STEP_MIN_NS 1000000 /* less is the noise of reading two clocks */

static void unref_process(void *process)
{
    process_unref(process);
}

static void *ref_process(const void *process, void *unused G_GNUC_UNUSED)
{
    return process_ref((struct process *)process);
}

struct job *job_create(void)
{
    struct job *job = g_new(struct job, 1);
    *job = (struct job){
        .id = "",
        .token = "",
        .host = "",
        .command = "",
        .directory = "",
        .settings = g_array_new(FALSE, TRUE, sizeof(struct metadatum)),
        .warnings = g_ptr_array_new(),
        .filters = g_array_new(FALSE, TRUE, sizeof(struct job_filter)),
        .line_switches = g_array_new(FALSE, TRUE, sizeof(struct line_switch)),
        .trace_switches = g_array_new(FALSE, TRUE, sizeof(struct trace_switch)),
        .hosts = g_array_new(FALSE, TRUE, sizeof(struct host)),
        .processes = g_ptr_array_new_with_free_func(unref_process),
        .definitions = definitions_create(),
    };
    job->lists = *definitions_lists(job->definitions);
    return job;
}

struct job *job_snapshot(const struct job *job)
{
    struct job *snapshot = g_memdup2(job, sizeof *job);
    snapshot->settings = g_array_copy(job->settings);
    snapshot->warnings = g_ptr_array_copy(job->warnings, NULL, NULL);
    snapshot->filters = g_array_copy(job->filters);
    for (guint i = 0; i < job->filters->len; i++)
        g_bytes_ref(job_filter_at(job, i)->text);
    snapshot->line_switches = g_array_copy(job->line_switches);
    snapshot->trace_switches = g_array_copy(job->trace_switches);
    snapshot->anomalies = job->anomalies ? anomaly_log_ref(job->anomalies) : NULL;
    snapshot->hosts = g_array_copy(job->hosts);
    snapshot->processes = g_ptr_array_copy(job->processes, ref_process, NULL);
    snapshot->definitions = definitions_ref(job->definitions);
    snapshot->lists = definition_lists_copy(&job->lists);
    snapshot->is_snapshot = true;
    return snapshot;
}

void job_destroy(struct job *job)
{
    if (!job)
        return;
    if (job->is_snapshot)
        definition_lists_clear(&job->lists);
    g_array_unref(job->settings);
    g_ptr_array_unref(job->warnings);
    for (guint i = 0; i < job->filters->len; i++)
        g_bytes_unref(job_filter_at(job, i)->text);
    g_array_unref(job->filters);
    g_array_unref(job->line_switches);
    g_array_unref(job->trace_switches);
    anomaly_log_unref(job->anomalies);
    g_array_unref(job->hosts);
    g_ptr_array_unref(job->processes);
    definitions_unref(job->definitions);
    g_free(job);
}

const char *job_text(struct job *job, const char *text)
{
    return text ? definitions_text(job->definitions, text, strlen(text)) : NULL;
}

uint32_t job_add_process(struct job *job, struct process *process)
{
    process->revision = ++job->revision;
    g_ptr_array_add(job->processes, process);
    return job->processes->len - 1;
}

struct process *job_edit_process(struct job *job, uint32_t index)
{
    struct process *process = job->processes->pdata[index];
    if (process_is_shared(process)) {
        job->processes->pdata[index] = process_copy(process);
        process_unref(process);
        process = job->processes->pdata[index];
    }
    process->revision = ++job->revision;
    return process;
}

uint32_t job_add_filter(struct job *job, struct job_filter filter)
{
    job->revision++;
    g_array_append_val(job->filters, filter);
    return job->filters->len - 1;
}

void job_choose_counters(struct job *job, uint32_t version, const char *counters,
                         const char *regions)
{
    job->revision++;
    job->counters_version = version;
    job->counters = job_text(job, counters);
    job->counter_regions = job_text(job, regions);
}

void job_add_line_switch(struct job *job, struct line_switch change)
{
    job->revision++;
    g_array_append_val(job->line_switches, change);
}

void job_add_trace_switch(struct job *job, struct trace_switch change)
{
    job->revision++;
    g_array_append_val(job->trace_switches, change);
}

void job_warn(struct job *job, const char *text)
{
    const char *warning = job_text(job, text);
    if (g_ptr_array_find(job->warnings, warning, NULL))
        return;
    g_ptr_array_add(job->warnings, (void *)warning);
    job->revision++;
}

/* The ids of the processes with events, and of their descendants, which may have reported first. */
static GHashTable *ids_with_events(const struct job *job)
{
    GHashTable *ids = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GPtrArray) children = g_ptr_array_new();
    for (guint i = 0; i < job->processes->len; i++) {
        struct process *process = job->processes->pdata[i];
        if (!process->is_runner && process_has_events(process))
            g_hash_table_add(ids, &process->id);
        else if (!process->is_runner && process->parent_id)
            g_ptr_array_add(children, process);
    }
    for (guint known = 0; known < g_hash_table_size(ids);) {
        known = g_hash_table_size(ids);
        for (guint i = 0; i < children->len; i++) {
            struct process *child = children->pdata[i];
            if (g_hash_table_contains(ids, &child->parent_id))
                g_hash_table_add(ids, &child->id);
        }
    }
    return ids;
}

GPtrArray *job_measured(const struct job *job)
{
    g_autoptr(GHashTable) ids = ids_with_events(job);
    GPtrArray *measured = g_ptr_array_new();
    for (guint i = 0; i < job->processes->len; i++) {
        struct process *process = job->processes->pdata[i];
        if (!process->is_runner &&
            (g_hash_table_size(ids) == 0 || g_hash_table_contains(ids, &process->id)))
            g_ptr_array_add(measured, process);
    }
    return measured;
}

int64_t job_now_ns(const struct job *job)
{
    return job->epoch_ns ? job->epoch_ns + now_monotonic_ns() : g_get_real_time() * 1000;
}

int64_t job_clock_step_ns(const struct job *job)
{
    const int64_t step_ns = job->epoch_ns ? now_epoch_ns() - job->epoch_ns : 0;
    return ABS(step_ns) < STEP_MIN_NS ? 0 : step_ns;
}

int64_t job_latest_ns(const struct job *job)
{
    /* A runner's time is the daemon's clock, which would hide the age of the reports. */
    int64_t latest_ns = job->start_ns, runners_ns = job->start_ns;
    bool is_reporting = false;
    for (guint i = 0; i < job->processes->len; i++) {
        const struct process *process = job->processes->pdata[i];
        int64_t *time_ns = process->is_runner ? &runners_ns : &latest_ns;
        *time_ns = MAX(*time_ns, process->latest_ns);
        is_reporting |= !process->is_runner && process->ending == WIRE_RUNNING;
    }
    return is_reporting ? latest_ns : MAX(latest_ns, runners_ns);
}
