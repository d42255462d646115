/* The analysis "why": every finding in turn, of which the first gives the verdict. */
#include "lib/diagnosis/diagnosis.h"

#include "lib/analysis/core/efficiency.h"
#include "lib/analysis/core/options.h"
#include "lib/analysis/core/table.h"
#include "lib/base/fields.h"
#include "lib/diagnosis/finding.h"

enum occasion {
    ANY_JOB,
    MAY_HANG, /* it has not come to a good end */
    GOES_ON,  /* nothing is stuck or has crashed, which would distort the figures */
};

static const struct {
    finder *find;
    enum occasion occasion;
    bool is_for_watchers; /* looked for under "hangs_only" too */
} finders[] = {
    {find_crash, ANY_JOB, false},      {find_deadlock, MAY_HANG, true},
    {find_lost_host, ANY_JOB, true},   {find_kill, ANY_JOB, false},
    {find_halt, MAY_HANG, true},       {find_stall, MAY_HANG, true},
    {find_standstill, GOES_ON, true},  {find_imbalance, GOES_ON, false},
    {find_contention, GOES_ON, false}, {find_memory_growth, ANY_JOB, false},
};

static bool is_occasion(const struct diagnosis *diagnosis, enum occasion occasion)
{
    if (occasion == MAY_HANG)
        return diagnosis->scope->job->state != JOB_FINISHED;
    return occasion == ANY_JOB || !(diagnosis->is_stuck || diagnosis->is_unsettled ||
                                    diagnosis->scope->job->state == JOB_FAILED);
}

const struct functions *diagnosis_functions(struct diagnosis *diagnosis)
{
    if (!diagnosis->functions.names)
        functions_init(&diagnosis->functions, diagnosis->scope->job, diagnosis->options);
    return &diagnosis->functions;
}

static bool any_is_silent(const struct scope *scope)
{
    for (guint i = 0; i < scope->members->len; i++)
        if (scope_is_silent(scope, scope_member(scope, i)->process))
            return true;
    return false;
}

static const char *phrase_health(struct diagnosis *diagnosis)
{
    const struct job *job = diagnosis->scope->job;
    if (diagnosis->scope->members->len == 0 || any_is_silent(diagnosis->scope)) {
        diagnosis->is_unsettled = true;
        return diagnosis->scope->members->len ? "the daemon does not hear from every rank"
                                              : "no process has reported";
    }
    if (job->lacks & (LACKS_RANKS | LACKS_TIME))
        return "a profile without times by rank cannot show imbalance, hangs or crashes";
    if (job->state == JOB_IMPORTED)
        return "no imbalance was found; an imported run cannot show hangs or crashes";
    return job->state == JOB_RUNNING
               ? "nothing is stuck, and no imbalance, contention or memory growth was found"
               : "the job finished, and no imbalance, contention or memory growth was found";
}

static void add_health(struct diagnosis *diagnosis)
{
    json_t *finding =
        finding_add(diagnosis, "none", "healthy", NULL, "%s", phrase_health(diagnosis));
    json_auto_t *efficiency = efficiency_of(diagnosis->measured, false);
    const char *mark = flag_at(efficiency, "estimated") ? "~" : "";
    const double parallel = number_at(efficiency, "parallel");
    if (!isnan(parallel))
        finding_evidence(finding, "load balance %s%s; the ranks spend %s%s of their time in MPI",
                         mark, format_share(number_at(efficiency, "load_balance")).text, mark,
                         format_share(1 - parallel).text);
    else if (diagnosis->scope->members->len > 1)
        finding_evidence(finding, "the load balance is unknown: %s",
                         text_at(efficiency, "unknown_because"));
    if (parallel < 0.5)
        finding_advise(finding, "that is much MPI; perfctl waits shows who waits for whom, in a "
                                "run with --trace");
}

/* Those that find nothing wrong go last. */
static json_t *in_order(const json_t *findings)
{
    json_t *ordered = json_array();
    for (int is_healthy = 0; is_healthy <= 1; is_healthy++)
        for (size_t i = 0; i < json_array_size(findings); i++)
            if (text_is(json_array_get(findings, i), "verdict", "healthy") == is_healthy)
                json_array_append(ordered, json_array_get(findings, i));
    return ordered;
}

static void put_verdict(const struct diagnosis *diagnosis, json_t *result)
{
    static const char *const keys[] = {"verdict", "ranks", "summary"};
    json_t *findings = in_order(diagnosis->findings);
    const json_t *first = json_array_get(findings, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        json_object_set(result, keys[i], json_object_get(first, keys[i]));
    put(result, "settled",
        json_boolean(!diagnosis->is_unsettled || !text_is(first, "verdict", "healthy")));
    put_real(result, "hung_s", diagnosis_hung_s(diagnosis));
    put(result, "findings", findings);
}

static void diagnose(struct diagnosis *diagnosis, bool hangs_only, json_t *result)
{
    survey_init(&diagnosis->survey, diagnosis->scope);
    wait_graph_init(&diagnosis->waits, &diagnosis->survey);
    diagnosis->findings = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(finders); i++)
        if (is_occasion(diagnosis, finders[i].occasion) &&
            (finders[i].is_for_watchers || !hangs_only))
            finders[i].find(diagnosis);
    if (hangs_only && json_array_size(diagnosis->findings) == 0)
        finding_add(diagnosis, "none", "healthy", NULL, "nothing is stuck");
    else if (json_array_size(diagnosis->findings) == 0)
        add_health(diagnosis);
    put_verdict(diagnosis, result);
    if (diagnosis->functions.names) {
        functions_ask_names(&diagnosis->functions, diagnosis->options, result);
        functions_clear(&diagnosis->functions);
    }
    json_decref(diagnosis->findings);
    wait_graph_clear(&diagnosis->waits);
    survey_clear(&diagnosis->survey);
}

bool analyse_why(const struct scope *scope, const json_t *options, json_t *result,
                 struct error *err)
{
    bool hangs_only = false;
    if (json_object_get(options, "rank"))
        return error_set(err, ERROR_INVALID, "a diagnosis needs all ranks; leave out \"rank\"");
    struct scope measured;
    if (!option_flag(options, "hangs_only", &hangs_only, err) ||
        !scope_select(&measured, scope->job, options, true, err))
        return false;
    scope_describe(&measured, result);
    diagnose(&(struct diagnosis){.scope = scope, .measured = &measured, .options = options},
             hangs_only, result);
    scope_clear(&measured);
    return true;
}
