#include "cli/report/report.h"

#include "cli/base/command.h"
#include "cli/report/metrics.h"

static const struct view_option options[] = {
    {"tree", "tree", VIEW_FLAG, NULL, "a row for each call path, not each region", 0},
    {"sites", "sites", VIEW_FLAG, NULL, "a row for each place that calls MPI", 0},
    {"by-rank", "by_rank", VIEW_FLAG, NULL, "split each row by rank", 0},
    {"by-thread", "by_thread", VIEW_FLAG, NULL, "split each row by thread", 0},
    VIEW_OPTION_LAST,
    VIEW_OPTION_RANK,
    VIEW_OPTION_STEP,
    {"sort", "sort", VIEW_TEXT, "KEY",
     "self, total, calls, sent, max, imbalance, longest, name, a counter or metric", 0},
    {"top", "top", VIEW_LIMIT, "N", "only the first N rows, and in a tree their callers", 0},
    {"depth", "depth", VIEW_LIMIT, "N", "only N levels of a tree", 0},
    {"wide", "wide", VIEW_FLAG, NULL, "all columns, and even the least of sampled functions", 0},
    VIEW_OPTIONS_METRICS,
    {0},
};

static const struct view report = {
    .analysis = "report",
    .about =
        "Show where a job spends its time. SELF is the time in a region itself; TOTAL includes\n"
        "what it calls. Both are sums over ranks and threads, and include open calls.\n",
    .examples =
        "  perfctl report --last 10s            what the latest job is doing now\n"
        "  perfctl report 42 --tree --top 20    the costliest call paths of job 42\n"
        "  perfctl report --sites --top 10      the source lines of the costliest MPI calls\n"
        "  perfctl report run1 --by-rank --csv  a table of regions and ranks\n",
    .options = options,
    .prepare = metrics_prepare,
    .print_text = report_print_text,
    .print_csv = report_print_csv,
    .print_json = report_print_json,
};

int command_report(int argc G_GNUC_UNUSED, char **argv)
{
    return view_run(&report, argv);
}

const json_t *report_rows(const json_t *result)
{
    const json_t *paths = json_object_get(result, "paths");
    return paths ? paths : json_object_get(result, "regions");
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *report_counter_names(const json_t *rows)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *counters = json_object_get(json_array_get(rows, i), "counters");
        for (void *at = json_object_iter(counters); at; at = json_object_iter_next(counters, at))
            if (g_hash_table_add(seen, (void *)json_object_iter_key(at)))
                g_ptr_array_add(names, (void *)json_object_iter_key(at));
    }
    g_ptr_array_sort(names, compare_names);
    return names;
}
