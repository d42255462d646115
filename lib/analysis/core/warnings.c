#include "lib/analysis/core/warnings.h"

#include <inttypes.h>

#include "lib/analysis/core/counted.h"
#include "lib/analysis/core/lost_hosts.h"
#include "lib/analysis/core/result.h"
#include "lib/analysis/core/trace_totals.h"
#include "lib/base/text.h"
#include "lib/model/rank_set.h"

static void G_GNUC_PRINTF(2, 3) warn(json_t *warnings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(warnings, text_json(text));
}

/* "ranks 0-3: ", or nothing in a job that has no ranks to tell apart. */
static char *prefix_of(const struct scope *whole, const GArray *ranks)
{
    g_autofree char *phrase = rank_set_phrase(ranks);
    return whole->has_real_ranks ? g_strconcat(phrase, ": ", NULL) : g_strdup("");
}

/* Unlike the figures, trouble also counts in a process that has no events. */
static GArray *everyone_by_rank(const struct job *job)
{
    GArray *everyone = g_array_new(FALSE, FALSE, sizeof(struct member));
    for (guint i = 0; i < job->processes->len; i++) {
        const struct process *process = job->processes->pdata[i];
        struct member member = {.process = process, .rank = process->rank};
        g_array_append_val(everyone, member);
    }
    g_array_sort(everyone, member_compare);
    return everyone;
}

struct trouble {
    const char *text;
    uint64_t count;
    GArray *ranks;
};

static void trouble_free(void *trouble)
{
    g_array_unref(((struct trouble *)trouble)->ranks);
    g_free(trouble);
}

static void note_troubles(GPtrArray *troubles, GHashTable *by_key, const struct member *member)
{
    const GArray *warnings = member->process->warnings;
    for (guint i = 0; i < warnings->len; i++) {
        const struct warning *warning = &g_array_index(warnings, struct warning, i);
        struct trouble *trouble = g_hash_table_lookup(by_key, warning->key);
        if (!trouble) {
            trouble = g_new(struct trouble, 1);
            *trouble = (struct trouble){warning->text, 0, rank_set_create()};
            g_hash_table_insert(by_key, (void *)warning->key, trouble);
            g_ptr_array_add(troubles, trouble);
        }
        trouble->count += warning->count;
        rank_set_add(trouble->ranks, member->rank);
    }
}

static void warn_of_troubles(json_t *warnings, const struct scope *whole, const GArray *everyone)
{
    g_autoptr(GPtrArray) troubles = g_ptr_array_new_with_free_func(trouble_free);
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < everyone->len; i++)
        note_troubles(troubles, by_key, &g_array_index(everyone, struct member, i));
    for (guint i = 0; i < troubles->len; i++) {
        const struct trouble *trouble = troubles->pdata[i];
        g_autofree char *prefix = prefix_of(whole, trouble->ranks);
        if (trouble->count > 1)
            warn(warnings, "%s%s (%" PRIu64 " times)", prefix, trouble->text, trouble->count);
        else
            warn(warnings, "%s%s", prefix, trouble->text);
    }
}

static bool has_recorded_calls(const struct process *process)
{
    for (guint i = 0; i < process->threads->len; i++)
        if (((const struct thread *)process->threads->pdata[i])->nodes->len > 1)
            return true;
    return false;
}

static bool waits_for_start(const struct process *process)
{
    const struct filter_term *term = process_filter_term(process);
    return term && term->version == 0 && term->is_off && !term->first_on_ns && !term->last_off_ns;
}

/* NULL unless a filter is why no call was recorded. */
static const char *filter_to_blame(const struct scope *whole)
{
    bool has_drops = false, all_wait = true;
    for (guint i = 0; i < whole->members->len; i++) {
        const struct process *process = scope_member(whole, i)->process;
        if (has_recorded_calls(process))
            return NULL;
        has_drops |= process->filtered->len > 0;
        all_wait &= waits_for_start(process);
    }
    return all_wait    ? "recording never started, as no call met a global_start rule"
           : has_drops ? "the filter dropped every call"
                       : NULL;
}

static void warn_of_nothing_recorded(json_t *warnings, const struct scope *whole)
{
    if (whole->job->state == JOB_RUNNING || whole->job->state == JOB_IMPORTED)
        return;
    const char *cause = filter_to_blame(whole);
    if (whole->members->len == 0)
        warn(warnings, "no process reported: perfd cannot see into a statically linked or setuid "
                       "program, and does not measure shells and launchers");
    else if (cause)
        warn(warnings, "%s; compare perfctl filter show with the names in perfctl report", cause);
}

static void warn_of_lost_runner(json_t *warnings, const struct job *job)
{
    const struct process *runner = job->state == JOB_RUNNING ? NULL : job_deciding_runner(job);
    if (runner && runner->ending == WIRE_VANISHED)
        warn(warnings,
             "perfctl run was killed or not heard, so the command's exit status is not known");
}

static bool has_vanished(const struct scope *whole, const struct process *process)
{
    return process->ending == WIRE_VANISHED && !process_is_lost(whole->job, process);
}

static bool has_gone_silent(const struct scope *whole, const struct process *process)
{
    return scope_is_silent(whole, process) && !process_is_lost(whole->job, process);
}

static void warn_of_lost_hosts(json_t *warnings, const struct scope *whole)
{
    g_autofree char *what = lost_hosts_phrase(whole);
    if (!what)
        return;
    g_autoptr(GArray) ranks = rank_set_create();
    for (guint i = 0; i < whole->members->len; i++)
        if (process_is_lost(whole->job, scope_member(whole, i)->process))
            rank_set_add(ranks, scope_member(whole, i)->rank);
    g_autofree char *prefix = ranks->len ? prefix_of(whole, ranks) : g_strdup("");
    warn(warnings,
         "%s%s (down, cut off, or its daemon stopped?); the figures from there are the last that "
         "came",
         prefix, what);
}

static void warn_of_processes(json_t *warnings, const struct scope *whole,
                              bool (*affects)(const struct scope *, const struct process *),
                              const char *trouble)
{
    g_autoptr(GArray) ranks = rank_set_create();
    unsigned count = 0;
    for (guint i = 0; i < whole->members->len; i++) {
        if (affects(whole, scope_member(whole, i)->process)) {
            rank_set_add(ranks, scope_member(whole, i)->rank);
            count++;
        }
    }
    if (count == 0)
        return;
    g_autofree char *prefix = prefix_of(whole, ranks);
    warn(warnings, "%s%u %s %s; %s figures are as of %s latest report", prefix, count,
         count == 1 ? "process" : "processes", trouble, count == 1 ? "its" : "their",
         count == 1 ? "its" : "their");
}

/* Forks aside; NULL if there is none. */
static const struct process *latest_program(const GArray *everyone, guint first, guint end)
{
    const struct process *latest = NULL;
    for (guint i = first; i < end; i++) {
        const struct process *process = g_array_index(everyone, struct member, i).process;
        if (!process->is_runner && !process->parent_id &&
            (!latest || process->start_ns >= latest->start_ns))
            latest = process;
    }
    return latest;
}

/* The process itself has ended well, so nothing else tells that the program after it is missing.
 * One with no rank may have become a launcher, whose ranks then follow it. */
static void warn_of_execs(json_t *warnings, const struct scope *whole, const GArray *everyone)
{
    g_autoptr(GArray) ranks = rank_set_create();
    for (guint first = 0, end = 0; first < everyone->len; first = end) {
        const int32_t rank = g_array_index(everyone, struct member, first).rank;
        while (end < everyone->len && g_array_index(everyone, struct member, end).rank == rank)
            end++;
        const struct process *last = latest_program(everyone, rank == NO_RANK ? 0 : first, end);
        if (!last || last->rank != rank || last->ending != WIRE_EXECED ||
            (whole->job->state == JOB_RUNNING && whole->now_ns - PATIENCE_NS < last->latest_ns))
            continue;
        rank_set_add(ranks, rank);
    }
    if (ranks->len == 0)
        return;
    g_autofree char *prefix = prefix_of(whole, ranks);
    warn(warnings,
         "%sthe program after an exec never reported (a shell, a static program, or cut off from "
         "the daemon?); the figures end at that exec",
         prefix);
}

static void warn_of_gaps(json_t *warnings, const struct scope *whole, const GArray *everyone)
{
    g_autoptr(GArray) ranks = rank_set_create();
    const uint64_t unwritten = whole->job->spool_given_up;
    uint64_t lost = unwritten;
    for (guint i = 0; i < everyone->len; i++) {
        const struct member *member = &g_array_index(everyone, struct member, i);
        lost += member->process->trace.dropped;
        if (member->process->trace.dropped)
            rank_set_add(ranks, member->rank);
    }
    if (lost == 0)
        return;
    g_autofree char *prefix = unwritten ? g_strdup("") : prefix_of(whole, ranks);
    warn(warnings,
         "%sthe trace has gaps: %" PRIu64 " of the job's %" PRIu64
         " events were dropped, as the daemon %s. The profile is whole%s",
         prefix, lost, trace_events(whole->job),
         unwritten > lost / 2 ? "could not write them, or was killed first" : "was slow or away",
         unwritten > lost / 2 ? ""
                              : ". Trace less (--filter, or perfctl trace start --for), or let the "
                                "job wait with --trace-wait");
}

static void warn_of_astray(json_t *warnings, const struct job *job)
{
    const uint64_t astray = trace_events_astray(job);
    if (astray)
        warn(warnings, "the trace lacks %" PRIu64 " of the job's %" PRIu64 " events, which %s",
             astray, trace_events(job),
             job->hosts->len ? "never came from other hosts: a host was lost, a process was "
                               "killed, or the disk here is full"
                             : "were on their way to a daemon that was stopped or killed");
}

/* One MPI_COMM_WORLD, while its ranks are counted off in ascending order. */
struct world {
    int32_t size;
    int32_t next_rank;
    int64_t start_ns;
    GArray *absent;
};

static void count_off(struct world *world, int32_t rank)
{
    if (rank > world->next_rank)
        rank_set_add_range(world->absent, world->next_rank, rank - 1);
    if (rank < world->size)
        world->next_rank = MAX(world->next_rank, rank + 1);
}

static void warn_of_world(json_t *warnings, const struct scope *whole, uint32_t step,
                          struct world *world)
{
    count_off(world, world->size);
    bool is_running = whole->job->state == JOB_RUNNING;
    if (world->absent->len == 0 || (is_running && whole->now_ns - PATIENCE_NS < world->start_ns))
        return;
    g_autofree char *phrase = rank_set_phrase(world->absent);
    g_autofree char *where = whole->steps > 1 ? g_strdup_printf(" in step %u", step) : g_strdup("");
    if (whole->job->state == JOB_IMPORTED || whole->job->lacks & LACKS_HISTORY) {
        warn(warnings, "the %s lacks %s of %d%s; the figures cover only the others",
             whole->job->lacks & LACKS_HISTORY ? "profile" : "trace", phrase, world->size, where);
        return;
    }
    warn(warnings,
         "%s of %d%s %s (on another host, or not started under perfd?); the figures "
         "cover only the others",
         phrase, world->size, where, is_running ? "did not report so far" : "never reported");
}

static void warn_of_absent_ranks(json_t *warnings, const struct scope *whole,
                                 const GArray *everyone)
{
    g_autofree struct world *worlds = g_new0(struct world, whole->steps + 1);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t step = 0; step < whole->steps; step++)
        worlds[step] = (struct world){.start_ns = INT64_MAX, .absent = rank_set_create()};
    for (guint i = 0; i < whole->members->len; i++) {
        const struct process *process = scope_member(whole, i)->process;
        struct world *world = &worlds[scope_member(whole, i)->step];
        if (process->rank != NO_RANK)
            world->size = MAX(world->size, process->size);
        world->start_ns = MIN(world->start_ns, process->start_ns);
        g_hash_table_insert(by_name, (void *)process->step, world);
    }
    for (guint i = 0; i < everyone->len; i++) {
        const struct process *process = g_array_index(everyone, struct member, i).process;
        if (process->is_runner || process->rank == NO_RANK)
            continue;
        struct world *world = g_hash_table_lookup(by_name, process->step);
        if (world && process->rank < world->size)
            count_off(world, process->rank);
    }
    for (uint32_t step = 0; step < whole->steps; step++) {
        warn_of_world(warnings, whole, step, &worlds[step]);
        g_array_unref(worlds[step].absent);
    }
}

json_t *warnings_of(const struct scope *whole)
{
    json_t *warnings = json_array();
    g_autoptr(GArray) everyone = everyone_by_rank(whole->job);
    for (guint i = 0; i < whole->job->warnings->len; i++)
        json_array_append_new(warnings, text_json(whole->job->warnings->pdata[i]));
    warn_of_troubles(warnings, whole, everyone);
    counted_warn(warnings, whole);
    warn_of_nothing_recorded(warnings, whole);
    warn_of_lost_runner(warnings, whole->job);
    warn_of_lost_hosts(warnings, whole);
    warn_of_processes(
        warnings, whole, has_vanished,
        "ended with no last report (SIGKILL, out of memory, or an exit past the C library?)");
    warn_of_processes(warnings, whole, has_gone_silent,
                      "went silent (stopped, or starved of CPU time?)");
    warn_of_execs(warnings, whole, everyone);
    warn_of_gaps(warnings, whole, everyone);
    warn_of_astray(warnings, whole->job);
    warn_of_absent_ranks(warnings, whole, everyone);
    return warnings;
}
