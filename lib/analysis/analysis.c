#include "lib/analysis/analysis.h"

#include "lib/analysis/core/filter_use.h"
#include "lib/analysis/core/options.h"
#include "lib/analysis/core/result.h"
#include "lib/analysis/core/table.h"

struct analysis {
    const char *name;
    analysis_function *analyse; /* NULL when the JOB is the whole answer */
    bool has_window;
};

static const struct analysis analyses[] = {
    {"summary", NULL, false},
    {"roofline", analyse_roofline, true},
    {"report", analyse_report, true},
    {"ranks", analyse_ranks, true},
    {"comm", analyse_comm, true},
    {"spread", analyse_spread, true},
    {"spots", analyse_spots, false},
    {"curves", analyse_curves, false},
    {"stacks", analyse_stacks, false},
    {"filter", analyse_filter, false},
    {"suggest", analyse_suggest, true},
    {"lines", analyse_lines, false},
    {"counters", analyse_counters, true},
    {"trace", analyse_trace, false},
    {"digest", analyse_digest, false},
    {"anomalies", analyse_anomalies, false},
    {"why", analyse_why, false},
};

static const struct analysis *analysis_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(analyses); i++)
        if (strcmp(analyses[i].name, name) == 0)
            return &analyses[i];
    return NULL;
}

bool analysis_answers(const char *request)
{
    return g_str_has_prefix(request, ANALYSIS_PREFIX) &&
           analysis_named(request + strlen(ANALYSIS_PREFIX));
}

static bool analyse(const struct analysis *analysis, const struct job *job, const json_t *options,
                    json_t *result, struct error *err)
{
    struct scope scope;
    bool asks_names; /* functions_ask_names has no way to refuse it */
    if (!option_flag(options, "ask_names", &asks_names, err) ||
        !scope_select(&scope, job, options, analysis->has_window, err))
        return false;
    scope_describe(&scope, result);
    filter_uses_describe(&scope, result);
    bool done = analysis->analyse(&scope, options, result, err);
    scope_clear(&scope);
    return done;
}

json_t *analysis_run(const char *name, const struct job *job, const json_t *options,
                     struct error *err)
{
    const struct analysis *analysis = analysis_named(name);
    if (!analysis) {
        error_set(err, ERROR_INVALID, "there is no analysis \"%s\"", name);
        return NULL;
    }
    json_t *result = json_object();
    put(result, "job", NULL); /* keeps the first place */
    if (analysis->analyse && !analyse(analysis, job, options, result, err)) {
        json_decref(result);
        return NULL;
    }
    if (json_object_get(result, "job")) /* not if it only asks for names */
        put(result, "job", analysis_summary(job));
    return result;
}
