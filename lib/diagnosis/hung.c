/* Whether a job may be ended. Every doubt speaks for letting it run. */
#include "lib/analysis/core/lost_hosts.h"
#include "lib/diagnosis/finding.h"
#include "lib/diagnosis/transit.h"

static bool is_held(const struct subject *subject)
{
    return subject->process->halt || subject->doing == DOING_ENDED ||
           (subject->doing == DOING_ASLEEP && subject->is_inert);
}

/* It may wait for a program that perfd cannot see, and `perfctl run` looks for those only on its
 * own host. */
static bool sleeps_out_of_sight(const struct job *job, const struct process *runner,
                                const struct subject *subject)
{
    return subject->doing == DOING_ASLEEP && !subject->process->halt &&
           !g_str_equal(subject->process->host, runner ? runner->host : job->host);
}

static bool is_fresh(const struct scope *scope, const struct process *process)
{
    if (process_is_lost(scope->job, process))
        return false;
    return process->ending != WIRE_RUNNING || process->halt ||
           (scope->now_ns - process->latest_ns - SETTLED_NS) / 2 < process->slice_ns;
}

struct span {
    int64_t start_ns;
    int64_t end_ns;
};

static bool narrow(struct span *span, const struct scope *scope, const struct subject *subject)
{
    const struct process *process = subject->process;
    const bool reports = process->ending == WIRE_RUNNING && !process->halt;
    span->start_ns = MAX(span->start_ns, reports ? subject->since_ns : process->latest_ns);
    span->end_ns = MIN(span->end_ns, reports ? process->latest_ns : INT64_MAX);
    return is_fresh(scope, process);
}

/* Programs that a rank or the job's script has started are in no figure, but may be at work. */
static bool others_are_idle(const struct diagnosis *diagnosis, struct span *span)
{
    g_autoptr(GHashTable) surveyed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < survey_count(&diagnosis->survey); i++)
        g_hash_table_add(surveyed, (void *)survey_at(&diagnosis->survey, i)->process);
    const GPtrArray *processes = diagnosis->scope->job->processes;
    for (guint i = 0; i < processes->len; i++) {
        const struct process *process = processes->pdata[i];
        if (process->is_runner || g_hash_table_contains(surveyed, process))
            continue;
        const struct subject other =
            process->ending == WIRE_RUNNING
                ? subject_of(diagnosis->scope, process)
                : (struct subject){.process = process, .doing = DOING_ENDED};
        if (!is_held(&other) || !narrow(span, diagnosis->scope, &other))
            return false;
    }
    return true;
}

static bool sees_every_rank(const struct survey *survey)
{
    g_autofree int32_t *seen = g_new0(int32_t, survey->scope->steps);
    for (guint i = 0; i < survey_count(survey); i++) {
        const struct member *member = survey_at(survey, i)->member;
        seen[member->step] += survey_find(survey, member->step, member->rank) == i;
    }
    for (guint i = 0; i < survey_count(survey); i++)
        if (seen[survey_at(survey, i)->member->step] < survey_at(survey, i)->process->size)
            return false;
    return true;
}

double diagnosis_hung_s(const struct diagnosis *diagnosis)
{
    const struct survey *survey = &diagnosis->survey;
    if (!diagnosis->is_stuck || !diagnosis_is_live(diagnosis) || !sees_every_rank(survey))
        return NAN;
    g_autofree bool *held = chosen_none(survey), *is_waiting = chosen_none(survey);
    const struct job *job = diagnosis->scope->job;
    const struct process *runner = job_deciding_runner(job);
    for (guint i = 0; i < survey_count(survey); i++)
        held[i] = is_held(survey_at(survey, i)) &&
                  !sleeps_out_of_sight(job, runner, survey_at(survey, i));
    g_autofree enum fate *fates = wait_graph_fates(&diagnosis->waits, held);
    struct span span = {0, INT64_MAX};
    for (guint i = 0; i < survey_count(survey); i++) {
        const struct subject *subject = survey_at(survey, i);
        is_waiting[i] = fates[i] == FATE_WAITS && subject->is_inert;
        if (!(held[i] || is_waiting[i]) || !narrow(&span, diagnosis->scope, subject))
            return NAN;
    }
    /* With nobody waiting, the whole job is suspended, as a scheduler or Ctrl-Z does it. */
    if (!chosen_first(survey, is_waiting) || !others_are_idle(diagnosis, &span))
        return NAN;
    const double hung_s = seconds_of(span.end_ns - span.start_ns);
    const double bytes = transit_bytes(&diagnosis->waits, is_waiting);
    return hung_s >= transit_s(survey, is_waiting, bytes) ? hung_s : NAN;
}
