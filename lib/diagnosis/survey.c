#include "lib/diagnosis/survey.h"

#include "lib/analysis/core/result.h"
#include "lib/base/hash.h"
#include "lib/diagnosis/calls.h"

/* One that was last seen in MPI_Init has its rank from the launcher. */
static bool is_rank(const struct process *process)
{
    return !process->parent_id && process->rank != NO_RANK &&
           (process->uses_mpi || process_has_called(process, call_initialises));
}

static int64_t *key_of(uint32_t step, int32_t rank, int64_t *key)
{
    *key = (int64_t)((uint64_t)step << 32 | (uint32_t)rank);
    return key;
}

static bool has_ended_badly(const struct process *process)
{
    return !process->parent_id && process->ending != WIRE_EXECED &&
           (process->ending != WIRE_EXITED || process->status);
}

static uint32_t deciding_step(const struct scope *scope)
{
    const struct member *last = scope_member(scope, 0);
    for (guint i = 1; i < scope->members->len; i++) {
        const struct member *member = scope_member(scope, i);
        const int lead = has_ended_badly(member->process) - has_ended_badly(last->process);
        if (lead > 0 || (lead == 0 && member->process->latest_ns > last->process->latest_ns))
            last = member;
    }
    return last->step;
}

static bool *chosen_steps(const struct scope *scope)
{
    bool *is_chosen = g_new0(bool, scope->steps + 1);
    if (scope->job->state == JOB_IMPORTED || scope->members->len == 0)
        return is_chosen;
    if (scope->job->state != JOB_RUNNING)
        is_chosen[deciding_step(scope)] = true;
    for (guint i = 0; i < scope->members->len; i++)
        is_chosen[scope_member(scope, i)->step] |=
            scope_member(scope, i)->process->ending == WIRE_RUNNING;
    return is_chosen;
}

void survey_init(struct survey *survey, const struct scope *scope)
{
    *survey = (struct survey){scope, g_array_new(FALSE, FALSE, sizeof(struct subject)),
                              g_hash_table_new_full(hash_wide, g_int64_equal, g_free, NULL)};
    g_autofree bool *is_chosen = chosen_steps(scope);
    for (guint i = 0; i < scope->members->len; i++) {
        const struct member *member = scope_member(scope, i);
        if (!is_chosen[member->step] || member->process->ending == WIRE_EXECED)
            continue;
        struct subject subject = subject_of(scope, member->process);
        subject.member = member;
        g_array_append_val(survey->subjects, subject);
        if (is_rank(member->process))
            g_hash_table_insert(survey->by_rank,
                                key_of(member->step, member->rank, g_new(int64_t, 1)),
                                GUINT_TO_POINTER(survey_count(survey)));
    }
}

void survey_clear(struct survey *survey)
{
    g_array_unref(survey->subjects);
    g_hash_table_unref(survey->by_rank);
}

uint32_t survey_find(const struct survey *survey, uint32_t step, int32_t rank)
{
    int64_t key;
    return GPOINTER_TO_UINT(g_hash_table_lookup(survey->by_rank, key_of(step, rank, &key))) - 1;
}

int64_t survey_progress_ns(const struct survey *survey)
{
    int64_t latest_ns = 0;
    for (guint i = 0; i < survey_count(survey); i++)
        if (!survey_at(survey, i)->process->parent_id)
            latest_ns = MAX(latest_ns, survey_at(survey, i)->activity.mpi_ns);
    return latest_ns;
}

double subject_longest_call_s(const struct subject *subject)
{
    uint64_t ticks = 0;
    for (guint t = 0; t < subject->process->threads->len; t++) {
        const struct thread *thread = subject->process->threads->pdata[t];
        for (guint i = 0; i < thread->nodes->len; i++) {
            const struct node *node = thread_node(thread, i);
            if (call_is_mpi(node->path->region) && !call_initialises(node->path->region))
                ticks = MAX(ticks, node->max_ticks);
        }
    }
    return (double)ticks * subject->process->seconds_per_tick;
}

double process_counter_value(const struct process *process, const char *name)
{
    const struct counter *counter = process_system_counter(process, name);
    return counter ? counter->value : NAN;
}
