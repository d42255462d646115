#include "lib/analysis/core/work_spans.h"

#include "lib/analysis/core/derived.h"
#include "lib/analysis/core/result.h"
#include "lib/analysis/core/tally.h"
#include "lib/analysis/core/totals.h"

/* The threads of one process, or the processes of the job, that ran a region. */
struct group {
    unsigned members;
    double seconds;
    double longest_s;
    double life_s;
    double cores;
};

struct survey {
    const struct scope *scope;
    const struct layout *layout;
    const bool *declares;
    struct work_span *spans;
    guint count;
    uint32_t *span_of;     /* by row, or NO_INDEX */
    struct group *threads; /* by span, of the current process */
    struct group *processes;
    GHashTable **hosts;
};

bool *work_declaring_paths(const struct scope *scope)
{
    bool *declares = g_new0(bool, scope->job->lists.paths->len);
    for (guint m = 0; m < scope->members->len; m++) {
        const GPtrArray *threads = scope_member(scope, m)->process->threads;
        for (guint t = 0; t < threads->len; t++) {
            const struct thread *thread = threads->pdata[t];
            const struct value *values = (const struct value *)thread->values->data;
            for (uint32_t n = 0; n < thread->nodes->len; n++)
                for (uint32_t i = thread_node(thread, n)->first_value; i != NO_INDEX;
                     i = values[i].next)
                    declares[thread_node(thread, n)->path->id] |=
                        is_declared_work(values[i].metric->name);
        }
    }
    return declares;
}

static void join(struct group *group, double seconds, double life_s, double cores)
{
    group->members++;
    group->seconds += seconds;
    group->longest_s = fmax(group->longest_s, seconds);
    group->life_s += life_s;
    group->cores += cores;
}

/* Members whose lives fit into the span several times over are taken to have come in turns. */
static double side_by_side(const struct survey *survey, const struct group *group, double span_s)
{
    const double turns = floor(span_s / (group->life_s / group->members) + 1e-6);
    const bool has_turns = survey->scope->job->state != JOB_IMPORTED && turns > 1;
    return has_turns ? fmax(ceil(group->members / turns), 1) : group->members;
}

/* Adds the thread's ticks to `ticks`, by span. Returns those of all its declared work. */
static uint64_t add_ticks(const struct survey *survey, const struct thread *thread, uint64_t *ticks)
{
    g_autofree uint64_t *exclusive = thread_exclusive_ticks(thread);
    g_autofree uint64_t *handed_up = g_new0(uint64_t, thread->nodes->len);
    uint64_t declared = 0;
    for (uint32_t i = thread->nodes->len; i-- > 0;) {
        const struct node *node = thread_node(thread, i);
        const uint32_t path = node->path->id, span = survey->span_of[survey->layout->row_of[path]];
        const uint64_t own = exclusive[i] + handed_up[i];
        const uint64_t by_time[] = {
            [WORK_EXCLUSIVE] = exclusive[i],
            [WORK_INCLUSIVE] = survey->layout->is_nested[path] ? 0 : node_ticks(node),
            [WORK_DECLARED] = survey->declares[path] ? own : 0,
        };
        if (!survey->declares[path] && node->parent != NO_INDEX)
            handed_up[node->parent] += own;
        if (span != NO_INDEX)
            ticks[span] += by_time[survey->spans[span].time];
        declared += by_time[WORK_DECLARED];
    }
    return declared;
}

/* Returns how many threads helped those that declared work, as a threaded BLAS's do: the CPU time
 * that the threads with regions cannot have used, over the time of that work. */
static double survey_threads(const struct survey *survey, const struct process *process,
                             double span_s)
{
    const struct counter *cpu = process_system_counter(process, WIRE_CPU_S);
    double spare_s = cpu ? cpu->value : 0, work_s = 0;
    unsigned silent = 0;
    for (guint t = 0; t < process->threads->len; t++) {
        const struct thread *thread = process->threads->pdata[t];
        g_autofree uint64_t *ticks = g_new0(uint64_t, survey->count);
        const uint64_t declared = add_ticks(survey, thread, ticks);
        const double life_s = (double)thread_life_ticks(thread) * process->seconds_per_tick;
        work_s += (double)declared * process->seconds_per_tick;
        if (declared || thread->nodes->len > 1)
            spare_s -= life_s;
        else
            silent++;
        for (guint i = 0; i < survey->count; i++)
            if (ticks[i])
                join(&survey->threads[i], (double)ticks[i] * process->seconds_per_tick,
                     thread->stack->len ? span_s : life_s, 1);
    }
    const double helpers = work_s > 0 ? fmax(round(spare_s / work_s), 0) : 0;
    return silent ? fmin(helpers, silent) : helpers;
}

static void survey_process(const struct survey *survey, guint member)
{
    const struct process *process = scope_member(survey->scope, member)->process;
    const double span_s = totals_span_s(survey->scope, member, member + 1);
    memset(survey->threads, 0, survey->count * sizeof *survey->threads);
    const double helpers = survey_threads(survey, process, span_s);
    for (guint i = 0; i < survey->count; i++) {
        const struct group *threads = &survey->threads[i];
        if (!threads->members)
            continue;
        const double cores = side_by_side(survey, threads, span_s);
        const bool has_helpers = survey->spans[i].is_declared && cores == 1 && helpers > 0;
        join(&survey->processes[i], fmax(threads->longest_s, threads->seconds / cores), span_s,
             has_helpers ? cores + helpers : cores);
        survey->spans[i].thread_s += threads->seconds;
        survey->spans[i].has_helpers |= has_helpers;
        g_hash_table_add(survey->hosts[i], (void *)process->host);
    }
}

static void finish_span(const struct survey *survey, guint index, double span_s)
{
    const struct group *processes = &survey->processes[index];
    struct work_span *span = &survey->spans[index];
    if (processes->members) {
        const double at_once = side_by_side(survey, processes, span_s);
        span->elapsed_s = processes->seconds / at_once;
        span->cores = round(processes->cores * at_once / processes->members);
        span->hosts = MIN(g_hash_table_size(survey->hosts[index]), (unsigned)at_once);
    }
    g_hash_table_unref(survey->hosts[index]);
}

void work_spans_find(const struct scope *scope, const struct layout *layout, const bool *declares,
                     struct work_span *spans, guint count)
{
    if (count == 0)
        return;
    g_autofree uint32_t *span_of = g_new(uint32_t, layout->count);
    g_autofree struct group *groups = g_new0(struct group, 2 * count);
    g_autofree GHashTable **hosts = g_new(GHashTable *, count);
    const struct survey survey = {scope,   layout, declares,       spans, count,
                                  span_of, groups, groups + count, hosts};
    memset(span_of, 0xff, layout->count * sizeof *span_of);
    for (guint i = 0; i < count; i++) {
        span_of[spans[i].row] = i;
        hosts[i] = g_hash_table_new(g_str_hash, g_str_equal);
    }
    for (guint member = 0; member < scope->members->len; member++)
        survey_process(&survey, member);
    const double span_s = totals_span_s(scope, 0, scope->members->len);
    for (guint i = 0; i < count; i++)
        finish_span(&survey, i, span_s);
}
