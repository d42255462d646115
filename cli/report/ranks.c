#include <glib.h>

#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/phrases.h"
#include "cli/base/table.h"
#include "cli/counters/counters.h"
#include "cli/report/metrics.h"
#include "cli/source/view.h"

static struct word format_plain(double number)
{
    return isnan(number) ? format_word("-") : format_word("%.0f", number);
}

enum showing {
    IF_KNOWN,
    IF_POSITIVE,
    IF_WIDE,
};

/* The cell is the sum of the two keys. */
static const struct column {
    const char *heading;
    const char *keys[2];
    struct word (*format)(double value);
    enum showing showing;
} columns[] = {
    {"PID", {"pid"}, format_plain, IF_KNOWN},
    {"THREADS", {"threads"}, format_count, IF_WIDE},
    {"WALL", {"wall_s"}, format_seconds, IF_KNOWN},
    {"MPI", {"mpi_share"}, format_share, IF_KNOWN},
    {"COMPUTE", {"compute_share"}, format_share, IF_KNOWN},
    {"CPU", {"cpu_s"}, format_seconds, IF_KNOWN},
    {"QUEUED", {"run_queue_s"}, format_seconds, IF_KNOWN},
    {"RSS", {"rss_bytes"}, format_bytes, IF_KNOWN},
    {"PEAK", {"peak_rss_bytes"}, format_bytes, IF_KNOWN},
    {"FAULTS", {"minor_faults", "major_faults"}, format_count, IF_KNOWN},
    {"MAJOR", {"major_faults"}, format_count, IF_WIDE},
    {"SWITCHES", {"voluntary_switches", "involuntary_switches"}, format_count, IF_KNOWN},
    {"FORCED", {"involuntary_switches"}, format_count, IF_WIDE},
    {"READ", {"io_read_bytes"}, format_bytes, IF_POSITIVE},
    {"WRITTEN", {"io_written_bytes"}, format_bytes, IF_POSITIVE},
    {"REPORTER", {"reporter_cpu_s"}, format_seconds, IF_WIDE},
};

struct page {
    struct table *table;
    bool has_steps;
    bool has_commands;
    const json_t *counted; /* of the first row; all have the same names */
    struct metric_columns metrics;
    bool shows[G_N_ELEMENTS(columns)];
};

static bool is_shown(const struct column *column, const json_t *rows, bool is_wide)
{
    if (is_wide || column->showing == IF_KNOWN)
        return any_known(rows, column->keys[0]);
    return column->showing == IF_POSITIVE && any_positive(rows, column->keys[0]);
}

static bool commands_differ(const json_t *rows)
{
    const char *first = text_or(json_array_get(rows, 0), "command", "");
    for (size_t i = 1; i < json_array_size(rows); i++)
        if (!text_is(json_array_get(rows, i), "command", first))
            return true;
    return false;
}

static void add_columns(const struct page *page)
{
    table_column(page->table, "RANK", TABLE_RIGHT);
    if (page->has_steps)
        table_column(page->table, "STEP", TABLE_RIGHT);
    table_column(page->table, "STATE", TABLE_LEFT);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        if (page->shows[i])
            table_column(page->table, columns[i].heading, TABLE_RIGHT);
    for (size_t i = 0; i < json_array_size(page->counted); i++)
        table_column(page->table, text_at(json_array_get(page->counted, i), "name"), TABLE_RIGHT);
    metric_columns_head(&page->metrics, page->table);
    table_column(page->table, "HOST", TABLE_LEFT);
    if (page->has_commands)
        table_column(page->table, "COMMAND", TABLE_LEFT);
}

static void add_row(const struct page *page, const json_t *row)
{
    table_value(page->table, json_object_get(row, "rank"));
    if (page->has_steps)
        table_value(page->table, json_object_get(row, "step"));
    table_textf(page->table, "%s%s", phrase_ending(row).text,
                flag_at(row, "forked") ? " (forked)" : "");
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        const char *const *keys = columns[i].keys;
        double value = number_at(row, keys[0]) + (keys[1] ? number_at(row, keys[1]) : 0);
        if (page->shows[i])
            table_text(page->table, columns[i].format == format_share
                                        ? phrase_process_share(row, keys[0]).text
                                        : columns[i].format(value).text);
    }
    for (size_t i = 0; i < json_array_size(page->counted); i++)
        table_text(page->table,
                   phrase_counted(json_array_get(json_object_get(row, "counted"), i)).text);
    metric_columns_fill(&page->metrics, page->table, row);
    table_text(page->table, text_at(row, "host"));
    if (page->has_commands) {
        g_autofree char *command = phrase_command(row);
        table_text(page->table, command);
    }
}

static void print_efficiency(const json_t *efficiency)
{
    if (text_at(efficiency, "unknown_because")) {
        printf("\nThe parallel efficiency is unknown: %s.\n",
               text_at(efficiency, "unknown_because"));
        return;
    }
    const char *mark = flag_at(efficiency, "estimated") ? "~" : "";
    printf("\nParallel efficiency %s%s = load balance %s%s x communication efficiency %s%s\n", mark,
           format_share(number_at(efficiency, "parallel")).text, mark,
           format_share(number_at(efficiency, "load_balance")).text, mark,
           format_share(number_at(efficiency, "communication")).text);
    printf("Of %s, a rank spent %s outside MPI on average, and %s at most",
           format_seconds(number_at(efficiency, "runtime_s")).text,
           format_seconds(number_at(efficiency, "useful_mean_s")).text,
           format_seconds(number_at(efficiency, "useful_max_s")).text);
    if (!isnan(number_at(efficiency, "useful_max_rank")))
        printf(" (rank %lld)", integer_at(efficiency, "useful_max_rank"));
    puts(".");
}

static void print_text(const json_t *result, const json_t *request)
{
    const json_t *rows = json_object_get(result, "ranks");
    struct page page = {
        .table = table_create(stdout, OUTPUT_TEXT),
        .has_steps = integer_at(json_object_get(result, "job"), "steps") > 1,
        .counted = json_object_get(json_array_get(rows, 0), "counted"),
        .metrics = metric_columns_create(result, rows, "total", OUTPUT_TEXT),
        .has_commands = flag_at(request, "wide") || commands_differ(rows),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        page.shows[i] = is_shown(&columns[i], rows, flag_at(request, "wide"));
    add_columns(&page);
    for (size_t i = 0; i < json_array_size(rows); i++)
        add_row(&page, json_array_get(rows, i));
    table_finish(page.table);
    if (any_known(rows, "mpi_share") || any_flag(rows, "mpi_filtered"))
        print_efficiency(json_object_get(result, "efficiency"));
    puts(any_known(rows, "run_queue_s") ? "\nQUEUED is time spent waiting for a free CPU." : "");
    counted_print_legend(rows);
    metrics_print_legend(&page.metrics, result, rows);
    metric_columns_clear(&page.metrics);
    if (any_flag(rows, "mpi_estimated"))
        puts(ESTIMATE_LEGEND);
    if (any_flag(rows, "mpi_filtered"))
        puts(
            "MPI calls that a filter dropped count as COMPUTE, so > means at least and < at most.");
    else if (any_known(rows, "mpi_share") && integer_at(result, "selected_ranks") > 1)
        puts("The rank that the others wait for is the one with the least MPI time.");
}

static void print_csv(const json_t *result, const json_t *request G_GNUC_UNUSED)
{
    static const char *const keys[] = {"rank",
                                       "step",
                                       "host",
                                       "pid",
                                       "forked",
                                       "state",
                                       "exit_status",
                                       "signal",
                                       "silent",
                                       "threads",
                                       "wall_s",
                                       "mpi_s",
                                       "compute_s",
                                       "mpi_share",
                                       "compute_share",
                                       "mpi_estimated",
                                       "mpi_filtered",
                                       "cpu_s",
                                       "run_queue_s",
                                       "rss_bytes",
                                       "peak_rss_bytes",
                                       "minor_faults",
                                       "major_faults",
                                       "voluntary_switches",
                                       "involuntary_switches",
                                       "io_read_bytes",
                                       "io_written_bytes",
                                       "reporter_cpu_s",
                                       "dropped_events",
                                       "command",
                                       NULL};
    const json_t *rows = json_object_get(result, "ranks");
    struct table *table = table_create(stdout, OUTPUT_CSV);
    table_columns(table, keys);
    counted_columns(table, json_array_get(rows, 0));
    struct metric_columns metrics = metric_columns_create(result, rows, "total", OUTPUT_CSV);
    metric_columns_head(&metrics, table);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        table_values(table, json_array_get(rows, i), keys);
        counted_values(table, json_array_get(rows, i));
        metric_columns_fill(&metrics, table, json_array_get(rows, i));
    }
    table_finish(table);
    metric_columns_clear(&metrics);
    metrics_print_missing(stderr, "perfctl: ", result);
}

static const struct view_option options[] = {
    VIEW_OPTION_LAST,     VIEW_OPTION_RANK,
    VIEW_OPTION_STEP,     {"wide", "wide", VIEW_FLAG, NULL, "all columns", 0},
    VIEW_OPTIONS_METRICS, {0},
};

static const struct view ranks = {
    .analysis = "ranks",
    .about =
        "Show each rank's process: its host, its state, its share of time in MPI, and its use\n"
        "of CPU, memory and I/O. Show the job's load balance and parallel efficiency too.\n",
    .examples = "  perfctl ranks --last 10s    which rank is slow, or short of a CPU, right now\n"
                "  perfctl ranks 42 --csv      all figures of job 42\n",
    .options = options,
    .prepare = metrics_prepare,
    .print_text = print_text,
    .print_csv = print_csv,
};

int command_ranks(int argc G_GNUC_UNUSED, char **argv)
{
    return view_run(&ranks, argv);
}
