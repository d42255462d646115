/* Chosen counters for people. */
#include "cli/base/fields.h"
#include "cli/counters/counters.h"
#include "lib/wire/counter_names.h"

static const char *const mark_keys[] = {"estimated", "partial", NULL};

const json_t *counted_named(const json_t *object, const char *name)
{
    const json_t *counted = json_object_get(object, "counted");
    for (size_t i = 0; i < json_array_size(counted); i++)
        if (text_is(json_array_get(counted, i), "name", name))
            return json_array_get(counted, i);
    return NULL;
}

static bool is_time(const char *name)
{
    return strcmp(name, software_counters[SOFTWARE_TASK_CLOCK].name) == 0 ||
           g_str_has_prefix(name, "perf::TASK-CLOCK") || g_str_has_prefix(name, "perf::CPU-CLOCK");
}

static struct word phrase_amount(const char *name, double amount, const json_t *marks,
                                 const char *bound)
{
    if (isnan(amount))
        return format_word("-");
    return format_word("%s%s%s%s", bound, flag_at(marks, "estimated") ? "~" : "",
                       (is_time(name) ? format_seconds(amount / 1e9) : format_number(amount)).text,
                       flag_at(marks, "partial") ? "*" : "");
}

struct word phrase_counted(const json_t *counted)
{
    return phrase_amount(text_or(counted, "name", ""), number_at(counted, "total"), counted, "");
}

static bool is_bound(const json_t *counter)
{
    return isnan(number_at(counter, "exclusive")) && !isnan(number_at(counter, "inclusive"));
}

struct word phrase_reading(const char *name, const json_t *counter)
{
    return phrase_amount(name, number_at(counter, is_bound(counter) ? "inclusive" : "exclusive"),
                         counter, is_bound(counter) ? "<" : "");
}

struct marks {
    bool has_bound, has_estimate, has_part;
};

static void note_marks(struct marks *marks, const json_t *counter)
{
    marks->has_bound |= is_bound(counter);
    marks->has_estimate |= flag_at(counter, "estimated");
    marks->has_part |= flag_at(counter, "partial");
}

static void note_totals(struct marks *marks, const json_t *object)
{
    const json_t *counted = json_object_get(object, "counted");
    for (size_t i = 0; i < json_array_size(counted); i++)
        note_marks(marks, json_array_get(counted, i));
}

static void explain(struct marks marks)
{
    if (marks.has_bound)
        puts("A count with < includes regions or functions inside, in which the counter was not "
             "read.");
    if (marks.has_estimate)
        puts("A count with ~ is an estimate.");
    if (marks.has_part)
        puts("A count with * is of only a part of the time, the threads or the ranks.");
}

void counted_print_legend(const json_t *rows)
{
    struct marks marks = {0};
    for (size_t i = 0; i < json_array_size(rows); i++)
        note_totals(&marks, json_array_get(rows, i));
    explain(marks);
}

static void add_total(struct table *table, const json_t *counted)
{
    const char *name = text_or(counted, "name", "");
    const double rate = number_at(counted, "total") / number_at(counted, "seconds");
    table_text(table,
               text_at(counted, "unavailable") ? "unavailable" : phrase_counted(counted).text);
    table_text(table,
               (is_time(name) ? format_seconds(rate / 1e9)
                              : format_number(rate >= 100 ? round(rate) : round(100 * rate) / 100))
                   .text);
    table_text(table, format_seconds(number_at(counted, "seconds")).text);
    table_textf(table, "%s%s", name,
                flag_at(counted, "on") || text_at(counted, "unavailable") ? "" : " (off)");
}

void counted_print_brief(FILE *out, const json_t *result)
{
    const json_t *counted = json_object_get(result, "counted");
    for (size_t i = 0; i < json_array_size(counted); i++) {
        const json_t *counter = json_array_get(counted, i);
        if (!isnan(number_at(counter, "total")))
            output_line(out, "%24s  %s%s", phrase_counted(counter).text,
                        text_or(counter, "name", ""),
                        flag_at(counter, "partial") ? " (of only a part of the job)" : "");
    }
}

void counted_print_totals(const json_t *result)
{
    const json_t *counted = json_object_get(result, "counted");
    if (!json_array_size(counted))
        return;
    struct table *table = table_create(stdout, OUTPUT_TEXT);
    table_column(table, "TOTAL", TABLE_RIGHT);
    table_column(table, "A SECOND", TABLE_RIGHT);
    table_column(table, "COUNTED FOR", TABLE_RIGHT);
    table_column(table, "COUNTER", TABLE_LEFT);
    for (size_t i = 0; i < json_array_size(counted); i++)
        add_total(table, json_array_get(counted, i));
    table_finish(table);
}

void counted_print_report(const json_t *result, const json_t *rows, const GPtrArray *columns)
{
    struct marks marks = {0};
    if (!json_array_size(json_object_get(result, "counted")))
        return;
    for (size_t i = 0; i < json_array_size(rows); i++)
        for (guint at = 0; at < columns->len; at++)
            note_marks(&marks, json_object_get(json_object_get(json_array_get(rows, i), "counters"),
                                               columns->pdata[at]));
    note_totals(&marks, result);
    putchar('\n');
    counted_print_totals(result);
    explain(marks);
}

void counted_mark_columns(struct table *table, const char *name)
{
    for (const char *const *key = mark_keys; *key; key++) {
        g_autofree char *heading = g_strconcat(name, "_", *key, NULL);
        table_column(table, heading, TABLE_AUTO);
    }
}

void counted_mark_values(struct table *table, const json_t *counter)
{
    table_values(table, counter, mark_keys);
}

void counted_columns(struct table *table, const json_t *row)
{
    const json_t *counted = json_object_get(row, "counted");
    for (size_t i = 0; i < json_array_size(counted); i++) {
        table_column(table, text_or(json_array_get(counted, i), "name", ""), TABLE_AUTO);
        counted_mark_columns(table, text_or(json_array_get(counted, i), "name", ""));
    }
}

void counted_values(struct table *table, const json_t *row)
{
    const json_t *counted = json_object_get(row, "counted");
    for (size_t i = 0; i < json_array_size(counted); i++) {
        table_value(table, json_object_get(json_array_get(counted, i), "total"));
        counted_mark_values(table, json_array_get(counted, i));
    }
}
