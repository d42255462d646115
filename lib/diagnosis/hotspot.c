#include "lib/diagnosis/hotspot.h"

#include "lib/base/text.h"
#include "lib/diagnosis/calls.h"
#include "lib/diagnosis/finding.h"
#include "lib/model/history.h"

#define SAMPLES_MIN 5

static GArray *recent_changes(const struct subject *subject)
{
    const struct process *process = subject->process;
    const int64_t start_ns = process->latest_ns - (int64_t)(subject->activity.recent.span_s * 1e9);
    GArray *changes = changes_create();
    for (guint i = process->slices->len; i-- > 0;) {
        const struct slice *slice = history_at(process, i);
        if (slice->start_ns / 2 + slice->end_ns / 2 < start_ns)
            break;
        changes_unpack(slice->changes, changes);
    }
    return changes;
}

static const struct spot *spot_of(const struct process *process, const struct change *change)
{
    if (change->type != CHANGE_SPOT || change->thread >= process->threads->len)
        return NULL;
    const struct thread *thread = process->threads->pdata[change->thread];
    return change->index < thread->spots->len ? thread_spot(thread, change->index) : NULL;
}

/* NULL when there are too few samples. */
static const char *hottest(struct diagnosis *diagnosis, const struct subject *subject,
                           double *share)
{
    if (subject->activity.recent.samples < SAMPLES_MIN)
        return NULL;
    const struct functions *functions = diagnosis_functions(diagnosis);
    g_autofree double *samples = g_new0(double, functions->names->len + 1);
    g_autoptr(GArray) changes = recent_changes(subject);
    uint32_t best = functions->names->len;
    double total = 0;
    for (guint i = 0; i < changes->len; i++) {
        const struct change *change = &g_array_index(changes, struct change, i);
        const struct spot *spot = spot_of(subject->process, change);
        if (!spot)
            continue;
        const uint32_t function = functions->of_site[spot->site->id];
        samples[function] += (double)change->count;
        total += (double)change->count;
        best = samples[function] > samples[best] ? function : best;
    }
    *share = samples[best] / total;
    return best < functions->names->len ? functions->names->pdata[best] : NULL;
}

void hotspot_put(struct diagnosis *diagnosis, json_t *finding, const struct subject *subject)
{
    const struct use *use = &subject->activity.recent;
    double share = 0;
    const bool computes = subject->doing != DOING_ASLEEP && use->span_s > 0;
    const char *function = computes ? hottest(diagnosis, subject, &share) : NULL;
    g_autofree char *where =
        function ? g_strdup_printf(", %s of it in %s", format_share(share).text, function) : NULL;
    put(finding, "function", text_json(function));
    if (computes)
        finding_evidence(finding, "rank %d used %s of a CPU in its last %s%s",
                         subject->member->rank, format_share(use->cpu_s / use->span_s).text,
                         format_seconds(use->span_s).text, where ? where : "");
}
