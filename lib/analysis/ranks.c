/* Each measured process: where it runs, how it ended and what it used. */
#include "lib/analysis/core/annotations.h"
#include "lib/analysis/core/counted.h"
#include "lib/analysis/core/derived.h"
#include "lib/analysis/core/efficiency.h"
#include "lib/analysis/core/filtered.h"
#include "lib/analysis/core/result.h"
#include "lib/analysis/core/table.h"
#include "lib/analysis/core/tally.h"
#include "lib/base/text.h"

static const struct {
    const char *name;
    void (*put)(json_t *object, const char *key, double value);
} system_counters[] = {
    {WIRE_CPU_S, put_real},
    {WIRE_RUN_QUEUE_S, put_real},
    {WIRE_RSS_BYTES, put_amount},
    {WIRE_MINOR_FAULTS, put_amount},
    {WIRE_MAJOR_FAULTS, put_amount},
    {WIRE_VOLUNTARY_SWITCHES, put_amount},
    {WIRE_INVOLUNTARY_SWITCHES, put_amount},
    {WIRE_IO_READ_BYTES, put_amount},
    {WIRE_IO_WRITTEN_BYTES, put_amount},
    {WIRE_REPORTER_CPU_S, put_real},
};

static void put_usage(json_t *row, const struct process *process)
{
    for (size_t i = 0; i < G_N_ELEMENTS(system_counters); i++) {
        const struct counter *counter = process_system_counter(process, system_counters[i].name);
        system_counters[i].put(row, system_counters[i].name, counter ? counter->value : NAN);
    }
    const struct counter *peak = process_system_counter(process, WIRE_PEAK_RSS_BYTES);
    put_amount(row, WIRE_PEAK_RSS_BYTES, peak ? fmax(peak->max, peak->value) : NAN);
}

/* False for a thread that has never called MPI. */
static bool add_mpi_ticks(const struct thread *thread, uint64_t *ticks, bool *is_estimated)
{
    g_autofree bool *has_estimated_child = thread_estimated_children(thread);
    g_autofree uint64_t *exclusive = thread_exclusive_ticks(thread);
    bool calls_mpi = false;
    for (uint32_t i = 0; i < thread->nodes->len; i++) {
        if (thread_node(thread, i)->path->region->kind == WIRE_MPI) {
            *ticks += exclusive[i];
            *is_estimated |= node_is_estimated(thread_node(thread, i)) || has_estimated_child[i];
            calls_mpi = true;
        }
    }
    return calls_mpi;
}

/* Only threads that call MPI count, or a rank's workers would hide that it waits all the time. */
static void put_shares(json_t *row, const struct scope *scope, const struct process *process)
{
    uint64_t mpi_ticks = 0;
    uint64_t all_ticks = 0;
    bool is_estimated = false;
    for (guint i = 0; scope->has_mpi && i < process->threads->len; i++)
        if (add_mpi_ticks(process->threads->pdata[i], &mpi_ticks, &is_estimated))
            all_ticks += thread_life_ticks(process->threads->pdata[i]);
    double all_s = all_ticks ? (double)all_ticks * process->seconds_per_tick : NAN;
    double share = all_ticks ? fmin((double)mpi_ticks / (double)all_ticks, 1) : NAN;
    put_real(row, "mpi_s", all_s * share);
    put_real(row, "compute_s", all_s * (1 - share));
    put_real(row, "mpi_share", share);
    put_real(row, "compute_share", 1 - share);
    put(row, "mpi_estimated", json_boolean(is_estimated));
}

static double wall_seconds(const struct scope *scope, const struct process *process)
{
    if (!job_has_wall_time(scope->job))
        return NAN;
    return scope->window ? process_life_s(process)
                         : seconds_of(process->latest_ns - process->start_ns);
}

static json_t *metadata_of(const struct process *process)
{
    json_t *metadata = json_object();
    for (guint i = 0; i < process->metadata->len; i++) {
        const struct metadatum *item = &g_array_index(process->metadata, struct metadatum, i);
        put(metadata, item->key, text_json(item->value));
    }
    return metadata;
}

static void put_identity(json_t *row, const struct member *member)
{
    const struct process *process = member->process;
    put_rank(row, "rank", member->rank);
    put_count(row, "step", member->step);
    put_text(row, "step_name", process->step);
    put_text(row, "host", process->host);
    put_id(row, "pid", process->pid);
    put(row, "forked", json_boolean(process->parent_id != 0));
    put_text(row, "command", process->command);
    put_count(row, "threads", process->threads->len);
}

bool analyse_ranks(const struct scope *scope, const json_t *options, json_t *result,
                   struct error *err)
{
    if (!result_fits(scope->members->len, "use --rank or --step", err))
        return false;
    const json_t *selection = json_object_get(options, "rank");
    put(result, "efficiency", efficiency_of(scope, selection && !json_is_null(selection)));
    struct metrics *metrics = derived_create(scope, options, err);
    if (!metrics)
        return false;
    derived_describe(metrics, result);
    json_t *rows = put_array(result, "ranks");
    g_autoptr(GPtrArray) counted = counted_names(scope);
    for (guint i = 0; i < scope->members->len; i++) {
        const struct process *process = scope_member(scope, i)->process;
        json_t *row = add_object(rows);
        put_identity(row, scope_member(scope, i));
        put_ending(row, scope->job, process);
        put(row, "silent", json_boolean(scope_is_silent(scope, process)));
        put_real(row, "wall_s", wall_seconds(scope, process));
        put_shares(row, scope, process);
        put(row, "mpi_filtered", json_boolean(filtered_hides_mpi(scope, process)));
        put_usage(row, process);
        put_count(row, "dropped_events", process->dropped_events + process->trace.dropped);
        put(row, "counters", annotations_counters(scope, i, i + 1));
        put(row, "counted", counted_json(scope, i, i + 1, counted));
        derived_put_totals(metrics, scope, i, i + 1, row);
        put(row, "metadata", metadata_of(process));
    }
    metrics_destroy(metrics);
    return true;
}
