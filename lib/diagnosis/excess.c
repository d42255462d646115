#include "lib/diagnosis/excess.h"

#include "lib/analysis/core/tally.h"
#include "lib/base/text.h"
#include "lib/diagnosis/calls.h"
#include "lib/diagnosis/finding.h"

/* Of its region's excess, for a sampled function to be named. */
#define FUNCTION_SHARE_MIN 0.2

/* By region or by function: the seconds of the slowest rank, and the mean of the others. */
struct contrast {
    double *own_s;
    double *others_s;
    guint count;
};

static struct contrast contrast_create(guint count)
{
    return (struct contrast){g_new0(double, count + 1), g_new0(double, count + 1), count};
}

static void contrast_clear(struct contrast *contrast)
{
    g_free(contrast->own_s);
    g_free(contrast->others_s);
}

static double excess_s(const struct contrast *contrast, guint index)
{
    return contrast->own_s[index] - contrast->others_s[index];
}

static void add_regions(const struct process *process, double weight, double *seconds)
{
    for (guint t = 0; t < process->threads->len; t++) {
        const struct thread *thread = process->threads->pdata[t];
        if (!thread_has_called(thread, call_is_mpi))
            continue;
        g_autofree uint64_t *exclusive = thread_exclusive_ticks(thread);
        for (guint i = 0; i < thread->nodes->len; i++)
            seconds[thread_node(thread, i)->path->region->id] +=
                (double)exclusive[i] * process->seconds_per_tick * weight;
    }
}

static void add_samples(const struct process *process, const struct region *region,
                        const struct functions *functions, double weight, double *seconds)
{
    for (guint t = 0; t < process->threads->len; t++) {
        const struct thread *thread = process->threads->pdata[t];
        for (guint i = 0; i < thread->spots->len; i++) {
            const struct spot *spot = thread_spot(thread, i);
            if (thread_node(thread, spot->node)->path->region == region)
                seconds[functions->of_site[spot->site->id]] += (double)spot->cpu_ns / 1e9 * weight;
        }
    }
}

/* Outside MPI where the slowest leads most, or in MPI where the others do. NULL if nowhere. */
static const struct region *widest_gap(const struct job *job, const struct contrast *regions,
                                       bool is_mpi)
{
    const struct region *best = NULL;
    double best_s = 0;
    for (guint i = 0; i < regions->count; i++) {
        const struct region *region = job->lists.regions->pdata[i];
        const double gap_s = is_mpi ? -excess_s(regions, i) : excess_s(regions, i);
        if (call_is_mpi(region) == is_mpi && gap_s > best_s) {
            best = region;
            best_s = gap_s;
        }
    }
    return best;
}

static void put_function(struct diagnosis *diagnosis, json_t *finding, const struct member *slowest,
                         const GPtrArray *others, const struct region *region, double region_s)
{
    const struct functions *functions = diagnosis_functions(diagnosis);
    struct contrast samples = contrast_create(functions->names->len);
    add_samples(slowest->process, region, functions, 1, samples.own_s);
    for (guint i = 0; i < others->len; i++)
        add_samples(others->pdata[i], region, functions, 1.0 / others->len, samples.others_s);
    guint best = samples.count;
    for (guint i = 0; i < samples.count; i++)
        best = excess_s(&samples, i) > excess_s(&samples, best) ? i : best;
    /* Samples count CPU time, of which a rank on a busy machine has less than wall time. */
    double sampled_s = 0;
    for (guint i = 0; i < samples.count; i++)
        sampled_s += fmax(excess_s(&samples, i), 0);
    const char *name = best < samples.count ? functions->names->pdata[best] : NULL;
    if (name && excess_s(&samples, best) >= FUNCTION_SHARE_MIN * fmax(sampled_s, region_s / 4) &&
        strcmp(name, FUNCTION_INTERPRETER) != 0 && strcmp(name, region->name) != 0) {
        put(finding, "function", text_json(name));
        finding_evidence(
            finding, "by the samples, %s takes ~%s of CPU time there, and ~%s on the others", name,
            format_seconds(samples.own_s[best]).text, format_seconds(samples.others_s[best]).text);
    }
    contrast_clear(&samples);
}

void excess_put(struct diagnosis *diagnosis, json_t *finding, const struct member *slowest,
                const GPtrArray *others)
{
    const struct job *job = diagnosis->measured->job;
    struct contrast regions = contrast_create(job->lists.regions->len);
    add_regions(slowest->process, 1, regions.own_s);
    for (guint i = 0; i < others->len; i++)
        add_regions(others->pdata[i], 1.0 / others->len, regions.others_s);
    const struct region *work = widest_gap(job, &regions, false);
    const struct region *wait = widest_gap(job, &regions, true);
    put(finding, "region", work ? text_json(work->name) : NULL);
    put(finding, "function", NULL);
    if (work) {
        const bool is_root = work->kind == WIRE_ROOT;
        finding_evidence(finding, "rank %d spends %s %s%s, and the others %s on average",
                         slowest->rank, format_seconds(regions.own_s[work->id]).text,
                         is_root ? "outside MPI and all regions" : "in ", is_root ? "" : work->name,
                         format_seconds(regions.others_s[work->id]).text);
        put_function(diagnosis, finding, slowest, others, work, excess_s(&regions, work->id));
    }
    if (wait)
        finding_evidence(finding, "they wait in %s: %s each, against its %s", wait->name,
                         format_seconds(regions.others_s[wait->id]).text,
                         format_seconds(regions.own_s[wait->id]).text);
    contrast_clear(&regions);
}
