/* A rank that does not run at all: stopped, dead, or no longer heard from. */
#include "lib/analysis/core/lost_hosts.h"
#include "lib/diagnosis/awaited.h"
#include "lib/diagnosis/calls.h"
#include "lib/diagnosis/finding.h"
#include "lib/diagnosis/places.h"
#include "lib/model/history.h"

/* After a daemon's restart all are silent, and come back within a slice or two. */
#define REPORTS_MEANWHILE_MIN 5
/* A rank may be well though its daemon is not, and then its peers wait only for moments. */
#define LOST_HOST_WAIT_S 5.0

static json_t *add_stall(struct diagnosis *diagnosis, const char *kind, const bool *is_at_fault,
                         const struct awaited *awaited, const char *what)
{
    g_autoptr(GArray) ranks = chosen_ranks(&diagnosis->survey, is_at_fault);
    json_t *finding =
        finding_add(diagnosis, kind, "stalled", ranks, "%s %s", who_ranks(ranks).text, what);
    awaited_put(awaited, diagnosis, finding);
    places_put(diagnosis, finding, is_at_fault);
    diagnosis->is_stuck = true;
    return finding;
}

static void report_stopped(struct diagnosis *diagnosis, const bool *is_suspect,
                           const struct awaited *awaited)
{
    const struct process *process = chosen_first(&diagnosis->survey, is_suspect)->process;
    const struct who who = who_chosen(&diagnosis->survey, is_suspect);
    g_autofree char *what = g_strdup_printf(
        "%s stopped by a %s since %s",
        diagnosis_is_live(diagnosis) ? verb(who, "has been", "have been") : "had been",
        halt_name(process->halt), phrase_instant(diagnosis, process->latest_ns).text);
    json_t *finding = add_stall(diagnosis, "stopped", is_suspect, awaited, what);
    if (!diagnosis_is_live(diagnosis))
        return;
    if (process->halt == HALT_DEBUGGER)
        finding_advise(finding, "let the debugger continue pid %d on %s", (int)process->pid,
                       process->host);
    else
        finding_advise(finding, "kill -CONT %d on %s lets %s go on", (int)process->pid,
                       process->host, verb(who, "it", "the first of them"));
}

/* The others may not have missed it yet, but will. */
static bool has_dropped_out(const struct process *process)
{
    return process->uses_mpi && !process->parent_id && !process_has_called(process, call_finalises);
}

static void report_dead(struct diagnosis *diagnosis, const bool *is_suspect,
                        const struct awaited *awaited)
{
    const struct survey *survey = &diagnosis->survey;
    g_autofree bool *is_missed = chosen_none(survey);
    for (guint i = 0; i < survey_count(survey); i++)
        is_missed[i] = awaited->is_awaited[i] ||
                       (is_suspect[i] && has_dropped_out(survey_at(survey, i)->process));
    const struct subject *subject = chosen_first(survey, is_missed);
    if (!subject)
        return;
    g_autofree char *what =
        g_strdup_printf("ended at %s (%s), and the rest of the job runs on",
                        phrase_instant(diagnosis, subject->process->latest_ns).text,
                        phrase_end(subject->process).text);
    finding_advise(add_stall(diagnosis, "dead", is_missed, awaited, what),
                   "the job can hardly finish; end it, and read rank %d's output for the cause",
                   subject->member->rank);
}

static bool has_reported_since(const struct process *process, int64_t time_ns)
{
    const guint count = process->slices->len;
    return count >= REPORTS_MEANWHILE_MIN &&
           history_at(process, count - REPORTS_MEANWHILE_MIN)->start_ns > time_ns;
}

static void report_silent(struct diagnosis *diagnosis, const bool *is_suspect G_GNUC_UNUSED,
                          const struct awaited *awaited)
{
    const struct subject *subject = chosen_first(&diagnosis->survey, awaited->is_awaited);
    const struct subject *waiter = chosen_first(&diagnosis->survey, awaited->is_waiting);
    if (!subject || !waiter || !has_reported_since(waiter->process, subject->process->latest_ns))
        return;
    const bool is_lost = process_is_lost(diagnosis->scope->job, subject->process);
    if (is_lost && awaited->waited_s < LOST_HOST_WAIT_S)
        return;
    g_autofree char *what = g_strdup_printf(
        "went silent at %s: %s", phrase_instant(diagnosis, subject->process->latest_ns).text,
        is_lost ? "the host is lost, and others wait"
                : "frozen, short of memory, or cut off from the daemon");
    finding_advise(add_stall(diagnosis, "silent", awaited->is_awaited, awaited, what),
                   "see what ps and dmesg on %s say of pid %d", subject->process->host,
                   (int)subject->process->pid);
}

static bool is_stopped(const struct diagnosis *diagnosis, const struct process *process)
{
    return process->halt && (process->ending == WIRE_RUNNING || !diagnosis_is_live(diagnosis));
}

static bool is_dead(const struct diagnosis *diagnosis, const struct process *process)
{
    return diagnosis_is_live(diagnosis) && process->ending != WIRE_RUNNING;
}

static bool is_silent(const struct diagnosis *diagnosis, const struct process *process)
{
    return !process->halt && scope_is_silent(diagnosis->scope, process);
}

static const struct {
    bool (*is_suspect)(const struct diagnosis *diagnosis, const struct process *process);
    void (*report)(struct diagnosis *diagnosis, const bool *is_suspect,
                   const struct awaited *awaited);
} halts[] = {
    {is_dead, report_dead},
    {is_stopped, report_stopped},
    {is_silent, report_silent},
};

void find_halt(struct diagnosis *diagnosis)
{
    const struct survey *survey = &diagnosis->survey;
    g_autofree bool *is_suspect = chosen_none(survey);
    for (size_t kind = 0; kind < G_N_ELEMENTS(halts); kind++) {
        for (guint i = 0; i < survey_count(survey); i++)
            is_suspect[i] = halts[kind].is_suspect(diagnosis, survey_at(survey, i)->process);
        if (!chosen_first(survey, is_suspect))
            continue;
        struct awaited awaited;
        awaited_find(&awaited, &diagnosis->waits, is_suspect);
        halts[kind].report(diagnosis, is_suspect, &awaited);
        awaited_clear(&awaited);
    }
}
