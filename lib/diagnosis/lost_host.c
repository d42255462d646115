/* Hosts of which nothing is known any more. Their ranks may be well, so by itself that is no stall:
 * halt.c says so once others wait for them. */
#include "lib/analysis/core/lost_hosts.h"
#include "lib/diagnosis/finding.h"
#include "lib/diagnosis/places.h"

void find_lost_host(struct diagnosis *diagnosis)
{
    const struct survey *survey = &diagnosis->survey;
    const struct job *job = diagnosis->scope->job;
    g_autofree bool *is_lost = chosen_none(survey);
    for (guint i = 0; i < survey_count(survey); i++)
        is_lost[i] = process_is_lost(job, survey_at(survey, i)->process);
    const struct subject *first = chosen_first(survey, is_lost);
    if (!first)
        return;
    g_autoptr(GArray) ranks = chosen_ranks(survey, is_lost);
    g_autofree char *what = lost_hosts_phrase(diagnosis->scope);
    const bool has_ended_badly = job->state == JOB_KILLED || job->state == JOB_FAILED;
    json_t *finding =
        finding_add(diagnosis, "lost_host", has_ended_badly ? "killed" : "healthy", ranks,
                    "%s, so nothing later is known of %s", what, who_ranks(ranks).text);
    places_put(diagnosis, finding, is_lost);
    finding_advise(finding, "see whether %s is up, and what perfctl status says there",
                   first->process->host);
    diagnosis->is_unsettled = true;
}
