/* A report for scripts: JSON and CSV. */
#include <stdlib.h>

#include "cli/base/fields.h"
#include "cli/base/table.h"
#include "cli/counters/counters.h"
#include "cli/report/metrics.h"
#include "cli/report/report.h"
#include "cli/report/report_samples.h"

/* The path of the current row of a tree. All paths together are quadratic in the tree's depth, so
 * only one exists at a time. */
struct trail {
    GString *text;
    GArray *lengths; /* size_t: of `text` at each depth below the root */
};

static struct trail trail_create(void)
{
    return (struct trail){g_string_new(NULL), g_array_new(FALSE, FALSE, sizeof(size_t))};
}

static void trail_clear(struct trail *trail)
{
    g_string_free(trail->text, TRUE);
    g_array_unref(trail->lengths);
}

static const char *trail_step(struct trail *trail, const json_t *row, const char *separator,
                              const char *name)
{
    long long depth = integer_at(row, "depth");
    guint callers = (guint)CLAMP(depth - 1, 0, trail->lengths->len);
    g_array_set_size(trail->lengths, callers);
    g_string_truncate(trail->text,
                      callers ? g_array_index(trail->lengths, size_t, callers - 1) : 0);
    g_string_append(trail->text, callers ? separator : "");
    g_string_append(trail->text, name);
    g_array_append_val(trail->lengths, trail->text->len);
    return trail->text->str;
}

static void print_path(const json_t *row, void *trail)
{
    char *name = json_dumps(json_object_get(row, "name"), OUTPUT_JSON_FLAGS);
    char *rest = json_dumps(row, OUTPUT_JSON_FLAGS);
    if (name && rest)
        printf("{\"path\": [%s], %s", trail_step(trail, row, ", ", name), rest + 1);
    else
        fputs("null", stdout);
    free(name);
    free(rest);
}

void report_print_json(const json_t *result, const json_t *request G_GNUC_UNUSED)
{
    struct trail trail = trail_create();
    output_json_with(result, "paths", print_path, &trail);
    trail_clear(&trail);
}

static const char *const no_keys[] = {NULL};
static const char *const site_keys[] = {"function", "file", "line", "module", "offset", NULL};
static const char *const thread_keys[] = {"rank", "thread", "thread_name", "pid", "tid", NULL};
static const char *const figure_keys[] = {"kind",        "calls",     "inclusive_s",
                                          "exclusive_s", "estimated", "bytes_sent",
                                          "shortest_s",  "longest_s", NULL};
static const char *const caveat_keys[] = {"exclusive_estimated", "filtered_since_s",
                                          "unrecorded_calls", NULL};
static const char *const spread_keys[] = {
    "exclusive_min_s",    "exclusive_mean_s",   "exclusive_max_s",
    "exclusive_max_rank", "inclusive_min_s",    "inclusive_mean_s",
    "inclusive_max_s",    "inclusive_max_rank", NULL};

/* With a breakdown, only its lines are printed, so that every column adds up. */
struct sheet {
    struct table *table;
    bool is_tree;
    bool has_rank_column;
    bool has_samples;
    const char *breakdown; /* or NULL */
    const char *const *site_keys;
    const char *const *thread_keys;
    const char *const *spread_keys;
    GPtrArray *counters;
    struct metric_columns metrics;
    const json_t *result;
};

static void add_columns(const struct sheet *sheet)
{
    table_column(sheet->table, "name", TABLE_AUTO);
    if (sheet->is_tree)
        table_columns(sheet->table, (const char *const[]){"path", "depth", NULL});
    table_columns(sheet->table, sheet->site_keys);
    if (sheet->has_rank_column)
        table_column(sheet->table, "rank", TABLE_AUTO);
    table_columns(sheet->table, sheet->thread_keys);
    table_columns(sheet->table, figure_keys);
    table_columns(sheet->table, sheet->spread_keys);
    table_columns(sheet->table, caveat_keys);
    for (guint i = 0; i < sheet->counters->len; i++) {
        g_autofree char *inclusive = g_strconcat(sheet->counters->pdata[i], "_inclusive", NULL);
        g_autofree char *exclusive = g_strconcat(sheet->counters->pdata[i], "_exclusive", NULL);
        table_columns(sheet->table, (const char *const[]){inclusive, exclusive, NULL});
        if (counted_named(sheet->result, sheet->counters->pdata[i]))
            counted_mark_columns(sheet->table, sheet->counters->pdata[i]);
    }
    metric_columns_head(&sheet->metrics, sheet->table);
    if (sheet->has_samples)
        table_columns(sheet->table, (const char *const[]){"sampled_in", "estimated_s", NULL});
}

static void add_line(const struct sheet *sheet, const json_t *row, const char *path,
                     const char *key, const json_t *figures)
{
    table_value(sheet->table, json_object_get(row, "name"));
    if (sheet->is_tree) {
        table_text(sheet->table, path);
        table_value(sheet->table, json_object_get(row, "depth"));
    }
    table_values(sheet->table, json_object_get(row, "site"), sheet->site_keys);
    if (sheet->has_rank_column)
        table_text(sheet->table, g_strcmp0(key, "none") == 0 ? NULL : key);
    table_values(sheet->table, figures, sheet->thread_keys);
    table_values(sheet->table, figures, figure_keys);
    table_values(sheet->table, figures, sheet->spread_keys);
    table_values(sheet->table, figures, caveat_keys);
    const json_t *counters = json_object_get(figures, "counters");
    for (guint i = 0; i < sheet->counters->len; i++) {
        const json_t *counter = json_object_get(counters, sheet->counters->pdata[i]);
        table_values(sheet->table, counter, (const char *const[]){"inclusive", "exclusive", NULL});
        if (counted_named(sheet->result, sheet->counters->pdata[i]))
            counted_mark_values(sheet->table, counter);
    }
    metric_columns_fill(&sheet->metrics, sheet->table, figures);
    if (sheet->has_samples) {
        table_value(sheet->table, json_object_get(row, "sampled_in"));
        table_value(sheet->table, json_object_get(figures, "estimated_s"));
    }
}

static void add_lines(const struct sheet *sheet, const json_t *row, const char *path)
{
    if (!sheet->breakdown) {
        add_line(sheet, row, path, NULL, row);
        return;
    }
    const char *key;
    json_t *figures;
    json_object_foreach(json_object_get(row, sheet->breakdown), key, figures)
        add_line(sheet, row, path, key, figures);
}

/* Names of which no call was recorded, where a line is a name. */
static void add_unrecorded(const struct sheet *sheet, const json_t *result, const json_t *request)
{
    const json_t *names = json_object_get(result, "filtered");
    if (sheet->is_tree || sheet->breakdown || flag_at(request, "sites") ||
        integer_at(request, "top"))
        return;
    for (size_t i = 0; i < json_array_size(names); i++)
        if (!flag_at(json_array_get(names, i), "has_row"))
            add_lines(sheet, json_array_get(names, i), NULL);
}

void report_print_csv(const json_t *result, const json_t *request)
{
    json_auto_t *rows = report_rows_to_list(result, request);
    g_autoptr(GPtrArray) counters = report_counter_names(rows);
    bool by_thread = flag_at(request, "by_thread");
    bool by_rank = flag_at(request, "by_rank") && !by_thread;
    struct sheet sheet = {
        .table = table_create(stdout, OUTPUT_CSV),
        .is_tree = flag_at(request, "tree"),
        .has_rank_column = by_rank,
        .has_samples = report_has_samples(rows),
        .breakdown = by_thread ? "by_thread"
                     : by_rank ? "by_rank"
                               : NULL,
        .site_keys = flag_at(request, "sites") ? site_keys : no_keys,
        .thread_keys = by_thread ? thread_keys : no_keys,
        .spread_keys = by_rank || by_thread ? no_keys : spread_keys,
        .counters = counters,
        .metrics = metric_columns_create(result, rows, NULL, OUTPUT_CSV),
        .result = result,
    };
    add_columns(&sheet);
    struct trail trail = trail_create();
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        add_lines(&sheet, row, trail_step(&trail, row, " > ", text_or(row, "name", "")));
    }
    trail_clear(&trail);
    add_unrecorded(&sheet, result, request);
    table_finish(sheet.table);
    metric_columns_clear(&sheet.metrics);
    metrics_print_missing(stderr, "perfctl: ", result);
}
