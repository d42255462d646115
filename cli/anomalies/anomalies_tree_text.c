#include "cli/anomalies/anomalies_frames.h"
#include "cli/anomalies/anomalies_tree.h"
#include "cli/base/fields.h"
#include "cli/base/table.h"
#include "lib/base/units.h"

#define INDENT_MAX 40
#define SHARE_MIN 0.005 /* of a node that text shows */

static void print_backtrace(const json_t *backtrace)
{
    const json_t *frames = json_object_get(backtrace, "frames");
    const double lost_s = number_at(backtrace, "lost_s");
    printf("%s of the score: %s of %s between %.2f s and %.2f s%s\n",
           format_share(number_at(backtrace, "share")).text,
           format_plural((double)json_array_size(json_object_get(backtrace, "cells")), "cell").text,
           text_or(backtrace, "ranks_text", ""), number_at(backtrace, "start_s"),
           number_at(backtrace, "end_s"),
           isnan(lost_s) ? "" : format_word(", %s lost", format_seconds(lost_s).text).text);
    for (size_t i = json_array_size(frames); i-- > 0;) {
        g_autofree char *frame = anomalies_frame_phrase(json_array_get(frames, i));
        output_line(stdout, "    %s", frame);
    }
    puts(json_array_size(frames) ? "" : "    (unknown)\n");
}

void anomalies_backtraces_print_text(const json_t *result, const json_t *request)
{
    const json_t *backtraces = json_object_get(result, "backtraces");
    const size_t count = json_array_size(backtraces), top = (size_t)integer_at(request, "top");
    for (size_t i = 0; i < count && (!top || i < top); i++)
        print_backtrace(json_array_get(backtraces, i));
    if (top && count > top)
        printf("(%s not shown; --top 0 shows all)\n\n",
               format_plural((double)(count - top), "lighter backtrace").text);
}

static char *joined_frames(const json_t *frames)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(frames); i++) {
        g_autofree char *frame = anomalies_frame_phrase(json_array_get(frames, i));
        g_string_append_printf(text, "%s%s", i ? " > " : "", frame);
    }
    return g_string_free(text, FALSE);
}

void anomalies_backtraces_print_csv(const json_t *result, const json_t *request G_GNUC_UNUSED)
{
    static const char *const keys[] = {"rank",   "start_s", "end_s", "score",
                                       "weight", "lost_s",  NULL};
    const json_t *backtraces = json_object_get(result, "backtraces");
    struct table *table = table_create(stdout, OUTPUT_CSV);
    table_columns(table, keys);
    table_column(table, "backtrace", TABLE_LEFT);
    for (size_t i = 0; i < json_array_size(backtraces); i++) {
        const json_t *backtrace = json_array_get(backtraces, i);
        const json_t *cells = json_object_get(backtrace, "cells");
        g_autofree char *frames = joined_frames(json_object_get(backtrace, "frames"));
        for (size_t at = 0; at < json_array_size(cells); at++) {
            table_values(table, json_array_get(cells, at), keys);
            table_text(table, frames);
        }
    }
    table_finish(table);
}

void anomalies_tree_print_text(const json_t *result, const json_t *request)
{
    const json_t *rows = json_object_get(result, "tree");
    if (!json_array_size(rows))
        return;
    struct table *table = table_create(stdout, OUTPUT_TEXT);
    table_column(table, "SHARE", TABLE_RIGHT);
    table_column(table, "SCORE", TABLE_RIGHT);
    table_column(table, "LOST", TABLE_RIGHT);
    table_column(table, "RANKS", TABLE_LEFT);
    table_column(table, "CALL PATH", TABLE_LEFT);
    size_t hidden = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (number_at(row, "share") < SHARE_MIN && !flag_at(request, "wide")) {
            hidden++;
            continue;
        }
        const char *ranks = text_or(row, "ranks_text", "");
        g_autofree char *frame = anomalies_frame_phrase(row);
        table_text(table, format_share(number_at(row, "share")).text);
        table_text(table, format_count(round(number_at(row, "weight"))).text);
        table_text(table, format_seconds(number_at(row, "lost_s")).text);
        table_text(table, g_str_has_prefix(ranks, "rank") ? strchr(ranks, ' ') + 1 : ranks);
        table_textf(table, "%*s%s", 2 * (int)MIN(integer_at(row, "depth"), INDENT_MAX), "", frame);
    }
    table_finish(table);
    if (hidden)
        printf("(%s under %g %% not shown; --wide shows all)\n",
               format_plural((double)hidden, "row").text, 100 * SHARE_MIN);
    puts("SCORE and LOST are sums over the abnormal cells of all ranks, callees included.\n");
}

void anomalies_tree_print_csv(const json_t *result, const json_t *request G_GNUC_UNUSED)
{
    static const char *const keys[] = {"depth", "weight", "share", "lost_s", "ranks_text", NULL};
    const json_t *rows = json_object_get(result, "tree");
    struct table *table = table_create(stdout, OUTPUT_CSV);
    table_columns(table, keys);
    table_column(table, "frame", TABLE_LEFT);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        g_autofree char *frame = anomalies_frame_phrase(json_array_get(rows, i));
        table_values(table, json_array_get(rows, i), keys);
        table_text(table, frame);
    }
    table_finish(table);
}
