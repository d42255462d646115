#include "cli/report/summary.h"

#include <glib.h>

#include "cli/base/fields.h"
#include "cli/base/filter_phrases.h"
#include "cli/base/phrases.h"
#include "cli/base/table.h"
#include "cli/counters/counters.h"
#include "cli/report/report.h"
#include "cli/report/report_samples.h"

#define ROWS_SHOWN 5

static const char *root_note(const json_t *report, const json_t *root)
{
    if (json_object_get(root, "estimated_s"))
        return had_recording_off(report) ? ": recording off, asleep or waiting for a CPU"
                                         : ": asleep or waiting for a CPU";
    if (had_recording_off(report))
        return ": recording off, or outside recorded regions";
    return json_array_size(json_object_get(report, "filtered")) ? ": outside recorded regions"
                                                                : ": outside all regions";
}

static void add_row(struct table *table, const json_t *report, const json_t *row, bool has_spread)
{
    double total_s = number_at(report, "total_s");
    bool is_root = text_is(row, "kind", "root");
    table_textf(table, "  %s", format_share(number_at(row, "exclusive_s") / total_s).text);
    table_text(table, phrase_time(row, "exclusive_s").text);
    if (has_spread) {
        double rank = number_at(row, "exclusive_max_rank");
        table_text(table, phrase_time(row, "exclusive_min_s").text);
        table_text(table, phrase_time(row, "exclusive_max_s").text);
        table_text(table, isnan(rank) ? NULL : format_word("(%.0f)", rank).text);
    }
    table_text(table, phrase_calls(row).text);
    table_textf(table, "%s%s", text_or(row, "name", ""), is_root ? root_note(report, row) : "");
}

static void print_costliest(FILE *out, const json_t *report, const json_t *rows)
{
    bool has_spread = integer_at(report, "selected_ranks") > 1;
    struct table *table = table_create(out, OUTPUT_TEXT);
    table_column(table, "SHARE", TABLE_RIGHT);
    table_column(table, "SELF", TABLE_RIGHT);
    if (has_spread) {
        table_column(table, "MIN", TABLE_RIGHT);
        table_column(table, "MAX", TABLE_RIGHT);
        table_column(table, "(RANK)", TABLE_RIGHT);
    }
    table_column(table, "CALLS", TABLE_RIGHT);
    table_column(table, "NAME", TABLE_LEFT);
    bool has_estimates = flag_at(report, "mpi_estimated");
    for (size_t i = 0, shown = 0; i < json_array_size(rows) && shown < ROWS_SHOWN; i++) {
        if (integer_at(json_array_get(rows, i), "depth") > 0)
            continue;
        add_row(table, report, json_array_get(rows, i), has_spread);
        has_estimates |= has_untimed_calls(json_array_get(rows, i));
        shown++;
    }
    table_finish(table);
    if (has_estimates)
        output_line(out, "perfctl: " ESTIMATE_LEGEND);
}

static void print_filtering(FILE *out, const json_t *report)
{
    const json_t *names = json_object_get(report, "filtered");
    print_filter_notes(out, "perfctl: ", report);
    if (json_array_size(names))
        output_line(out, "perfctl: the figures lack calls of %s%s",
                    format_plural((double)json_array_size(names), "filtered name").text,
                    any_flag(names, "has_row") ? "; * marks a count that is partial" : "");
}

/* The time with recording on, if all of mpi_s lies in it; else NAN. Another thread, or a filter
 * that arrives, may switch recording off in the middle of an MPI call. */
static double recorded_s(const json_t *report)
{
    const json_t *filters = json_object_get(report, "filters"),
                 *times = json_object_get(report, "recording");
    bool is_whole = !any_positive(filters, "version") &&
                    integer_at(report, "selected_threads") == integer_at(times, "processes");
    return is_whole && number_at(report, "mpi_s") <= number_at(times, "on_s")
               ? number_at(times, "on_s")
               : NAN;
}

static struct word phrase_mpi_share(const json_t *report)
{
    double on_s = recorded_s(report);
    double share = number_at(report, "mpi_s") / (isnan(on_s) ? number_at(report, "total_s") : on_s);
    bool has_workers =
        integer_at(report, "selected_threads") > integer_at(report, "selected_ranks");
    if (!(share > 0))
        return (struct word){""};
    return format_word(", %s%s%s%s in MPI", flag_at(report, "mpi_filtered") ? "at least " : "",
                       flag_at(report, "mpi_estimated") ? "~" : "", format_share(share).text,
                       !isnan(on_s)  ? " of the recorded time"
                       : has_workers ? " of all threads' time"
                                     : "");
}

void summary_print(FILE *out, const json_t *report, const char *source)
{
    const json_t *job = json_object_get(report, "job");
    json_auto_t *rows = report_rows_to_read(report, NULL);
    bool has_regions = json_array_size(rows) > 1;
    output_line(out, "perfctl: job %s %s after %s, %s%s", text_or(job, "id", "-"),
                text_is(job, "state", "running") ? "is still running" : phrase_job_state(job).text,
                format_seconds(number_at(job, "wall_s")).text,
                format_plural(number_at(job, "ranks"), "rank").text, phrase_mpi_share(report).text);
    if (has_regions)
        print_costliest(out, report, rows);
    counted_print_brief(out, report);
    print_filtering(out, report);
    if (report_is_plain(report))
        output_line(out, "perfctl: measured as a plain program, without MPI calls or regions");
    print_warnings(out, "perfctl: ", job);
    if (integer_at(job, "processes") == 0)
        return;
    g_autofree char *word = phrase_operand(source);
    const char *command = !has_regions                      ? "ranks"
                          : text_is(job, "state", "killed") ? "why"
                                                            : "report";
    output_line(out, "perfctl: see more with: perfctl %s %s", command, word);
}
