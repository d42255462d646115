#include "cli/run/run_options.h"

#include <glib.h>

#include "lib/wire/counter_names.h"
#include "lib/wire/line_patterns.h"
#include "lib/wire/settings.h"

static bool is_memory(const char *text)
{
    uint64_t bytes;
    return setting_memory(text, &bytes);
}

static bool is_slice(const char *text)
{
    uint64_t ns;
    return setting_slice(text, &ns);
}

static bool is_clock(const char *text)
{
    bool may_use_tsc;
    return setting_clock(text, &may_use_tsc);
}

static bool is_sample(const char *text)
{
    enum sample_mode mode;
    return setting_sample(text, &mode);
}

static bool is_sample_rate(const char *text)
{
    uint64_t per_second;
    return setting_sample_rate(text, &per_second);
}

static bool is_budget(const char *text)
{
    double share;
    return setting_budget(text, &share);
}

static bool is_trace(const char *text)
{
    struct trace_setting trace;
    return setting_trace(text, &trace);
}

static bool is_hang_timeout(const char *text)
{
    uint64_t ns;
    return parse_duration(text, &ns) && ns >= 1000000000 && ns <= INT64_MAX;
}

bool run_option_says(const char *text, const char *word)
{
    g_autofree char *copy = g_strdup(text ? text : "");
    return g_ascii_strcasecmp(g_strstrip(copy), word) == 0;
}

static bool is_hang_action(const char *text)
{
    return run_option_says(text, "report") || run_option_says(text, "kill");
}

static bool is_path(const char *text)
{
    return text[0];
}

const struct run_option run_options[] = {
    [OPTION_OUTPUT] = {"output", 'o', "DIR", "the experiment directory, new or empty", NULL,
                       is_path, "a path"},
    [OPTION_QUIET] = {"quiet", 'q', NULL, "print only errors and warnings", NULL, NULL, NULL},
    [OPTION_FILTER] = {"filter", 0, "FILE", "record only what this filter selects", NULL, is_path,
                       "a path"},
    [OPTION_EXPORT] = {"export", 0, "FORMAT,...", "at the end, also write these, such as cubex",
                       NULL, NULL, NULL},
    [OPTION_HANG_TIMEOUT] = {"hang-timeout", 0, "TIME",
                             "say why, once ranks have been stuck for so long", NULL,
                             is_hang_timeout, "a time of 1s or more, such as 10m"},
    [OPTION_HANG_ACTION] = {"hang-action", 0, "ACTION",
                            "what then: report (the default) or kill (the job too)", NULL,
                            is_hang_action, "report or kill"},
    [OPTION_ON_ANOMALY] = {"on-anomaly", 0, "COMMAND",
                           "run this in a shell for each anomaly, with its facts on stdin", NULL,
                           is_path, "a command"},
    [OPTION_DUMP_ANOMALIES] = {"dump-anomalies", 0, NULL,
                               "keep the flight recorder's trace around each anomaly", NULL, NULL,
                               NULL},
    [OPTION_MODEL] = {"model", 0, "MODEL",
                      "score the job also against what `anomalies train` has learnt", NULL, is_path,
                      "a path"},
    {"trace", 0, "[last:TIME]", "keep all events, or the latest, in traces.otf2", NULL, is_trace,
     SETTING_TRACE_RULE},
    {"trace-wait", 0, NULL, "let the job wait for a slow disk, rather than drop events", NULL, NULL,
     NULL},
    {"memory", 0, "SIZE", "the most that each process spends on its profile (64M)", "64M",
     is_memory, SETTING_MEMORY_RULE},
    {"slice", 0, "TIME", "the time between reports (100ms)", "100ms", is_slice, SETTING_SLICE_RULE},
    {"clock", 0, "CLOCK", "auto (the TSC where it can be trusted) or monotonic", "auto", is_clock,
     SETTING_CLOCK_RULE},
    {"openmp", 0, NULL, "run gcc's OpenMP code on libomp, to record it", NULL, NULL, NULL},
    {"wrap", 0, "NAME,...", "record a library's calls: blas, io, or one of perfctl wrap list", NULL,
     NULL, NULL},
    {"lines", 0, "PATTERN,...", "under python -m perfd, measure each line of these functions", NULL,
     line_patterns_are_valid, LINE_PATTERNS_RULE},
    {"counters", 0, "NAME,...", "count these, such as ipc; perfctl counters lists them", NULL, NULL,
     NULL},
    {"counter-regions", 0, "PATTERN,...", "read the counters in these regions too; '*' for all",
     NULL, line_patterns_are_valid, COUNTER_REGIONS_RULE},
    {"record-env", 0, "NAME,...", "record these variables too, for perfctl diff; APP_* for several",
     NULL, NULL, NULL},
    {"listen", 0, "ADDRESS", "where the daemons of other nodes reach this one (all addresses)",
     NULL, NULL, NULL},
    {"exact", 0, NULL, "time every call, whatever that costs", NULL, NULL, NULL},
    {"budget", 0, "PERCENT", "past this overhead, time only some short calls (2)", "2", is_budget,
     SETTING_BUDGET_RULE},
    {"sample", 0, "WHAT", "pc (the running function) or stacks (its callers too)", "pc", is_sample,
     SETTING_SAMPLE_RULE},
    {"sample-rate", 0, "N", "samples for each second that a thread runs (125)", "125",
     is_sample_rate, SETTING_SAMPLE_RATE_RULE},
    {"no-sample", 0, NULL, "never interrupt the program to sample it", NULL, NULL, NULL},
};

const size_t run_option_count = G_N_ELEMENTS(run_options);
