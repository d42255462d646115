/* Ranks that are ready to run and get no CPU. */
#include "lib/diagnosis/finding.h"
#include "lib/diagnosis/loads.h"
#include "lib/model/rank_set.h"

#define QUEUED_SHARE_MIN 0.25
#define QUEUED_MIN_S 0.5
/* A rank that works much less than others loses nothing while it waits for them without a CPU. */
#define HARD_WORK_SHARE 0.8
/* Of its CPUs. A job that is ready to run and gets less has lost the rest to something else. */
#define FAIR_SHARE 0.8
#define LIVE_WINDOW_S 10

static double queued_share(const struct load *load)
{
    return load->queued_s / fmax(load->wall_s, load->cpu_s + load->queued_s);
}

static bool is_starved(const struct load *load)
{
    return load->queued_s >= QUEUED_MIN_S && queued_share(load) >= QUEUED_SHARE_MIN;
}

/* Of those whose time the job's time depends on; NULL if none of them is starved. */
static const struct load *most_starved(const struct scope *scope, const GArray *loads)
{
    g_autofree double *most_s = g_new0(double, scope->steps + 1);
    for (guint i = 0; i < loads->len; i++) {
        const struct load *load = load_at(loads, i);
        if (!load->member->process->parent_id)
            most_s[load->member->step] = fmax(most_s[load->member->step], load->useful_s);
    }
    const struct load *worst = NULL;
    for (guint i = 0; i < loads->len; i++) {
        const struct load *load = load_at(loads, i);
        if (is_starved(load) && load->useful_s >= HARD_WORK_SHARE * most_s[load->member->step] &&
            (!worst || load->queued_s > worst->queued_s))
            worst = load;
    }
    return worst;
}

/* 0 when unknown. */
static double cpus_in(const char *binding)
{
    g_autoptr(GArray) set = binding ? rank_set_parse(binding) : NULL;
    return set ? (double)rank_set_size(set) : 0;
}

/* Those that ran at the same time as `worst`, with its CPUs. */
static bool shares_cpus(const struct load *load, const struct load *worst)
{
    const struct process *process = load->member->process, *other = worst->member->process;
    return process->binding == other->binding && process->host == other->host &&
           process->start_ns < other->latest_ns && other->start_ns < process->latest_ns &&
           load->cpu_s + load->queued_s > QUEUED_SHARE_MIN * load->wall_s;
}

static void put_cause(json_t *finding, const GArray *loads, const struct load *worst)
{
    const struct process *process = worst->member->process;
    const double cpus = cpus_in(process->binding);
    g_autoptr(GArray) ranks = rank_set_create();
    double wanted = 0, had = 0, sharers = 0;
    for (guint i = 0; i < loads->len; i++) {
        const struct load *load = load_at(loads, i);
        if (!shares_cpus(load, worst))
            continue;
        rank_set_add(ranks, load->member->rank);
        wanted += (load->cpu_s + load->queued_s) / worst->wall_s;
        had += load->cpu_s / worst->wall_s;
        sharers++;
    }
    const struct who who = who_ranks(ranks);
    const bool is_crowded = cpus > 0 && wanted > cpus + QUEUED_SHARE_MIN;
    put_text(finding, "cause", !is_crowded ? "others" : sharers > cpus ? "ranks" : "threads");
    if (is_crowded && sharers > cpus) {
        finding_evidence(finding, "%s %s %s (%s) on %s", who.text,
                         verb(who, "has several processes on", "share"),
                         format_plural(cpus, "CPU").text, process->binding, process->host);
        finding_advise(finding, "start fewer ranks, or give each a core of its own: "
                                "mpirun --bind-to core, srun --cpu-bind=cores");
    } else if (is_crowded) {
        finding_evidence(finding, "%s %s %s threads ready to run on %s (%s) of %s", who.text,
                         verb(who, "has", "have"), format_ratio(wanted).text,
                         format_plural(cpus, "CPU").text, process->binding, process->host);
        finding_advise(finding, "lower OMP_NUM_THREADS, or bind each rank to more cores: "
                                "mpirun --map-by slot:PE=N, srun --cpus-per-task N");
    } else {
        finding_advise(finding, "look for other busy processes with top on %s, and for a CPU quota",
                       process->host);
    }
    if (had < cpus * FAIR_SHARE)
        finding_evidence(finding, "%s got only %s of the %s that %s may use", who.text,
                         format_share(had / cpus).text, format_plural(cpus, "CPU").text,
                         verb(who, "it", "they"));
}

static void find_in(struct diagnosis *diagnosis, const struct scope *scope)
{
    g_autoptr(GArray) loads = loads_of(scope);
    const struct load *worst = most_starved(scope, loads);
    if (!worst)
        return;
    g_autoptr(GArray) ranks = rank_set_create();
    for (guint i = 0; i < loads->len; i++)
        if (is_starved(load_at(loads, i)))
            rank_set_add(ranks, load_at(loads, i)->member->rank);
    const struct who who = who_ranks(ranks);
    const struct word which =
        who.is_one ? (struct word){""} : format_word(": rank %d", worst->member->rank);
    json_t *finding =
        finding_add(diagnosis, "cpu", "contention", ranks, "%s %s for a CPU%s for %s of %s%s",
                    who.text, diagnosis_is_live(diagnosis) ? verb(who, "waits", "wait") : "waited",
                    which.text, format_share(queued_share(worst)).text,
                    scope->window ? "the last " : "its ", format_seconds(worst->wall_s).text);
    put_real(finding, "queued_s", worst->queued_s);
    put_real(finding, "queued_share", queued_share(worst));
    put_cause(finding, loads, worst);
}

void find_contention(struct diagnosis *diagnosis)
{
    if (!diagnosis_is_live(diagnosis) || diagnosis->measured->window) {
        find_in(diagnosis, diagnosis->measured);
        return;
    }
    json_auto_t *options = json_pack("{si sO*}", "last_s", LIVE_WINDOW_S, "step",
                                     json_object_get(diagnosis->options, "step"));
    struct scope recent;
    if (!scope_select(&recent, diagnosis->scope->job, options, true, &(struct error){0}))
        return;
    find_in(diagnosis, &recent);
    scope_clear(&recent);
}
