#include "lib/prometheus/job_series.h"

#include "lib/analysis/analysis.h"
#include "lib/analysis/core/efficiency.h"
#include "lib/analysis/core/result.h"
#include "lib/base/fields.h"
#include "lib/base/units.h"
#include "lib/model/hosts.h"

struct candidate {
    const struct job *job;
    guint age;  /* 0 is the oldest */
    guint turn; /* 0 for its user's largest */
    double hung_s;
};

/* Takes `options`. NULL, whose every figure is unknown, if the analysis fails. */
static json_t *analyse(const char *name, const struct job *job, json_t *options)
{
    json_t *result = analysis_run(name, job, options, &(struct error){0});
    json_decref(options);
    return result;
}

static double hung_seconds(const struct job *job)
{
    json_auto_t *why = analyse("why", job, json_pack("{sb}", "hangs_only", true));
    return why ? fmax(number_at(why, "hung_s"), 0) : NAN;
}

/* Two series with the same labels would be an error for the scraper. */
static void add_regions(struct exposition *page, const char *job_labels, const json_t *regions)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < json_array_size(regions); i++) {
        const json_t *row = json_array_get(regions, i);
        g_autofree char *kind = exposition_label(job_labels, "kind", text_or(row, "kind", ""));
        g_autofree char *labels = exposition_label(kind, "region", text_or(row, "name", ""));
        if (!g_hash_table_add(seen, g_strdup(labels)))
            continue;
        exposition_add(page, FAMILY_REGION_TIME, labels, number_at(row, "exclusive_s"));
        exposition_add(page, FAMILY_REGION_CALLS, labels, number_at(row, "calls"));
    }
}

static void add_report(struct exposition *page, const char *labels, const struct job *job,
                       unsigned regions)
{
    json_auto_t *report = analyse("report", job, json_pack("{si}", "top", MAX(regions, 1)));
    const json_t *summary = json_object_get(report, "job");
    exposition_add(page, FAMILY_JOB_RANKS, labels, number_at(summary, "ranks"));
    exposition_add(page, FAMILY_JOB_WALL, labels, number_at(summary, "wall_s"));
    exposition_add(page, FAMILY_JOB_DROPPED, labels, number_at(summary, "dropped_events"));
    exposition_add(page, FAMILY_JOB_THREAD_TIME, labels, number_at(report, "total_s"));
    if (!flag_at(report, "mpi_filtered"))
        exposition_add(page, FAMILY_JOB_MPI_TIME, labels, number_at(report, "mpi_s"));
    if (regions)
        add_regions(page, labels, json_object_get(report, "regions"));
}

static double resident_bytes(const struct scope *scope)
{
    double bytes = 0;
    for (guint i = 0; i < scope->members->len; i++) {
        const struct process *process = scope_member(scope, i)->process;
        const struct counter *resident = process_system_counter(process, WIRE_RSS_BYTES);
        if (process->ending == WIRE_RUNNING)
            bytes += resident ? resident->value : NAN;
    }
    return scope->members->len ? bytes : NAN;
}

static void add_ranks(struct exposition *page, const char *labels, const struct job *job)
{
    struct scope scope;
    scope_whole(&scope, job);
    json_auto_t *efficiency = efficiency_of(&scope, false);
    exposition_add(page, FAMILY_JOB_BALANCE, labels, number_at(efficiency, "load_balance"));
    exposition_add(page, FAMILY_JOB_MEMORY, labels, resident_bytes(&scope));
    scope_clear(&scope);
}

static void add_job(struct exposition *page, const struct candidate *candidate, unsigned regions)
{
    const struct job *job = candidate->job;
    g_autofree char *user = exposition_label(NULL, "uid", format_word("%u", job->uid).text);
    g_autofree char *labels = exposition_label(user, "job_id", job->id);
    add_report(page, labels, job, regions);
    add_ranks(page, labels, job);
    exposition_add(page, FAMILY_JOB_HUNG, labels, candidate->hung_s);
    json_auto_t *comm = analyse("comm", job, json_pack("{si}", "top", 1));
    exposition_add(page, FAMILY_JOB_MESSAGES, labels, number_at(comm, "messages"));
    exposition_add(page, FAMILY_JOB_SENT, labels, number_at(comm, "bytes"));
    json_auto_t *found = analyse("anomalies", job, json_pack("{si}", "top", 1));
    if (flag_at(json_object_get(found, "scoring"), "judged"))
        exposition_add(page, FAMILY_JOB_ANOMALIES, labels,
                       (double)json_array_size(json_object_get(found, "anomalies")) +
                           number_at(found, "omitted"));
}

static int compare_claims(const void *a, const void *b)
{
    const struct candidate *left = a, *right = b;
    if (left->turn != right->turn)
        return COMPARE(left->turn, right->turn);
    const int order = COMPARE(right->job->processes->len, left->job->processes->len);
    return order ? order : COMPARE(left->age, right->age);
}

/* Each user's largest job comes before anyone's second, so that many jobs crowd out nobody's. */
static void sort_by_claim(GArray *candidates)
{
    g_autoptr(GHashTable) turns = g_hash_table_new(NULL, NULL);
    g_array_sort(candidates, compare_claims);
    for (guint i = 0; i < candidates->len; i++) {
        struct candidate *candidate = &g_array_index(candidates, struct candidate, i);
        void *user = GUINT_TO_POINTER(candidate->job->uid);
        candidate->turn = GPOINTER_TO_UINT(g_hash_table_lookup(turns, user));
        g_hash_table_insert(turns, user, GUINT_TO_POINTER(candidate->turn + 1));
    }
    g_array_sort(candidates, compare_claims);
}

static double lost_hosts(const GPtrArray *jobs)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < jobs->len; i++) {
        const struct job *job = jobs->pdata[i];
        for (guint k = 0; k < job->processes->len; k++) {
            const struct process *process = job->processes->pdata[k];
            if (process_is_cut_off(job, process))
                g_hash_table_add(names, (void *)process->host);
        }
    }
    return g_hash_table_size(names);
}

void job_series_add(struct exposition *page, const GPtrArray *jobs, struct job_exposure exposure)
{
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    double hung = 0, longest_s = 0;
    for (guint i = 0; i < jobs->len; i++) {
        const struct candidate candidate = {jobs->pdata[i], i, 0, hung_seconds(jobs->pdata[i])};
        g_array_append_val(candidates, candidate);
        hung += candidate.hung_s > 0;
        longest_s = fmax(longest_s, candidate.hung_s);
    }
    exposition_add(page, FAMILY_JOBS_HUNG, NULL, hung);
    exposition_add(page, FAMILY_LONGEST_HANG, NULL, longest_s);
    exposition_add(page, FAMILY_HOSTS_LOST, NULL, lost_hosts(jobs));
    const guint shown = MIN(candidates->len, exposure.jobs);
    exposition_add(page, FAMILY_JOBS_OMITTED, NULL, candidates->len - shown);
    sort_by_claim(candidates);
    for (guint i = 0; i < shown; i++)
        add_job(page, &g_array_index(candidates, struct candidate, i), exposure.regions);
}
