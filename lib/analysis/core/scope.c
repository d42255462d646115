#include "lib/analysis/core/scope.h"

#include "lib/analysis/core/options.h"
#include "lib/analysis/core/result.h"
#include "lib/model/history.h"
#include "lib/model/hosts.h"
#include "lib/model/rank_set.h"

int member_compare(const void *a, const void *b)
{
    const struct member *left = a;
    const struct member *right = b;
    return COMPARE((uint32_t)left->rank, (uint32_t)right->rank);
}

guint scope_rank_end(const struct scope *scope, guint first)
{
    guint end = first + 1;
    while (end < scope->members->len &&
           scope_member(scope, end)->rank == scope_member(scope, first)->rank)
        end++;
    return end;
}

static void count_ranks(struct scope *scope)
{
    scope->ranks = 0;
    for (guint i = 0; i < scope->members->len; i = scope_rank_end(scope, i))
        scope->ranks += scope_member(scope, i)->rank != NO_RANK;
}

static uint32_t step_number(GHashTable *steps, const char *name)
{
    if (!g_hash_table_contains(steps, name))
        g_hash_table_insert(steps, (void *)name, GUINT_TO_POINTER(g_hash_table_size(steps)));
    return GPOINTER_TO_UINT(g_hash_table_lookup(steps, name));
}

/* The clock is the one thing that an analysis reads besides the job: silence leaves no record. */
static int64_t observed_until(const struct job *job)
{
    int64_t now_ns = job->saved_ns ? job->saved_ns : job_now_ns(job);
    return MAX(now_ns, job_latest_ns(job));
}

static bool has_mpi(const struct job *job)
{
    for (guint id = 0; id < job->lists.regions->len; id++)
        if (((const struct region *)job->lists.regions->pdata[id])->kind == WIRE_MPI)
            return true;
    return false;
}

void scope_whole(struct scope *scope, const struct job *job)
{
    g_autoptr(GPtrArray) measured = job_measured(job);
    g_autoptr(GHashTable) steps = g_hash_table_new(g_str_hash, g_str_equal);
    *scope = (struct scope){
        .job = job,
        .members = g_array_sized_new(FALSE, FALSE, sizeof(struct member), measured->len),
        .has_mpi = has_mpi(job),
        .now_ns = observed_until(job),
    };
    for (guint i = 0; i < measured->len; i++)
        scope->has_real_ranks |= ((const struct process *)measured->pdata[i])->rank != NO_RANK;
    const bool keeps_ranks = scope->has_real_ranks || job->lacks & LACKS_RANKS;
    for (guint i = 0; i < measured->len; i++) {
        const struct process *process = measured->pdata[i];
        struct member member = {process, keeps_ranks ? process->rank : 0,
                                step_number(steps, process->step)};
        g_array_append_val(scope->members, member);
    }
    g_array_sort(scope->members, member_compare); /* stable */
    scope->steps = g_hash_table_size(steps);
    count_ranks(scope);
}

static void keep_members(struct scope *scope, bool (*keeps)(const struct member *, const void *),
                         const void *wanted)
{
    guint kept = 0;
    for (guint i = 0; i < scope->members->len; i++)
        if (keeps(scope_member(scope, i), wanted))
            g_array_index(scope->members, struct member, kept++) = *scope_member(scope, i);
    g_array_set_size(scope->members, kept);
    count_ranks(scope);
}

static bool is_in_step(const struct member *member, const void *step)
{
    char number[16];
    g_snprintf(number, sizeof number, "%u", member->step);
    return strcmp(number, step) == 0;
}

static bool is_in_ranks(const struct member *member, const void *ranks)
{
    return rank_set_has(ranks, member->rank);
}

static bool select_step(struct scope *scope, const char *step, struct error *err)
{
    keep_members(scope, is_in_step, step);
    if (scope->members->len)
        return true;
    return error_set(err, ERROR_INVALID,
                     "job %s has no step \"%.40s\": it has %u, counted from 0 (see perfctl ranks)",
                     scope->job->id, step, scope->steps);
}

static bool select_ranks(struct scope *scope, const char *text, struct error *err)
{
    g_autoptr(GArray) wanted = rank_set_read(text, err);
    if (!wanted)
        return false;
    g_autoptr(GArray) present = rank_set_create();
    for (guint i = 0; i < scope->members->len; i++)
        rank_set_add(present, scope_member(scope, i)->rank);
    keep_members(scope, is_in_ranks, wanted);
    if (scope->members->len)
        return true;
    g_autofree char *phrase = rank_set_phrase(present);
    return error_set(err, ERROR_INVALID, "%s%s has no rank %.40s; it has %s",
                     *scope->job->id ? "job " : "this run", scope->job->id, text, phrase);
}

bool scope_select(struct scope *scope, const struct job *job, const json_t *options,
                  bool has_window, struct error *err)
{
    g_autofree char *step = NULL;
    g_autofree char *ranks = NULL;
    int64_t requested_ns = 0;
    if (!option_word(options, "step", &step, err) || !option_word(options, "rank", &ranks, err) ||
        (has_window && !option_duration(options, "last_s", &requested_ns, err)))
        return false;

    if (requested_ns && job->lacks & LACKS_HISTORY)
        return error_set(err, ERROR_INVALID,
                         "%s has only the totals of the whole run; leave out --last", job->id);
    if (ranks && job->lacks & LACKS_RANKS)
        return error_set(err, ERROR_INVALID, "%s has only sums over its ranks; leave out --rank",
                         job->id);

    int64_t covered_ns = 0;
    struct job *window = requested_ns ? history_window(job, requested_ns, &covered_ns) : NULL;
    scope_whole(scope, window ? window : job);
    scope->window = window;
    scope->requested_ns = requested_ns;
    scope->covered_ns = covered_ns;
    if ((!step || select_step(scope, step, err)) && (!ranks || select_ranks(scope, ranks, err)))
        return true;
    scope_clear(scope);
    return false;
}

void scope_clear(struct scope *scope)
{
    g_array_unref(scope->members);
    if (scope->window)
        job_destroy(scope->window);
}

void scope_describe(const struct scope *scope, json_t *result)
{
    json_t *window = scope->window ? json_object() : NULL;
    put_count(result, "selected_ranks", scope->ranks);
    put(result, "window", window);
    if (window) {
        put_real(window, "requested_s", seconds_of(scope->requested_ns));
        put_real(window, "covered_s", seconds_of(scope->covered_ns));
    }
}

bool scope_is_silent(const struct scope *scope, const struct process *process)
{
    double silence_s = seconds_of(scope->now_ns) - seconds_of(process->latest_ns);
    return process->ending == WIRE_RUNNING &&
           (silence_s > seconds_of(PATIENCE_NS) + 2 * seconds_of(process->slice_ns) ||
            process_is_cut_off(scope->job, process));
}

int64_t scope_span_ns(const struct scope *scope)
{
    return MAX(job_latest_ns(scope->job) - scope->job->start_ns, 0);
}

double scope_instant_s(const struct scope *scope, int64_t time_ns)
{
    return time_ns ? seconds_of(MAX(time_ns - scope->job->start_ns, 0)) : NAN;
}
