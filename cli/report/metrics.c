#include "cli/report/metrics.h"

#include "cli/base/fields.h"
#include "lib/base/text.h"
#include "lib/base/text_file.h"
#include "lib/base/units.h"
#include "lib/metrics/metrics.h"

static bool add_file(json_t *definitions, const char *path, struct error *err)
{
    g_autofree char *text = text_file_read(path, err);
    if (!text)
        return false;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (unsigned i = 0; lines[i]; i++) {
        const char first = lines[i][strspn(lines[i], " \t")];
        if (!first || first == '#')
            continue;
        g_autofree char *origin = g_strdup_printf("%s:%u", path, i + 1);
        if (json_array_size(definitions) == METRICS_MAX)
            return error_set(err, ERROR_LIMIT, "%s: there may be %d metrics", origin, METRICS_MAX);
        g_autofree char *start = g_strndup(lines[i], FORMULA_BYTES_MAX + 4); /* enough to refuse */
        json_array_append_new(definitions, json_pack("{so so}", "text", text_json(start), "origin",
                                                     text_json(origin)));
    }
    return true;
}

bool metrics_prepare(json_t *request, struct error *err)
{
    g_auto(GStrv) paths = view_list(request, "metric_files");
    json_auto_t *definitions = json_array();
    for (char **path = paths; *path; path++)
        if (!add_file(definitions, *path, err))
            return false;
    json_array_extend(definitions, json_object_get(request, "metrics"));
    json_object_del(request, "metric_files");
    if (json_array_size(definitions))
        json_object_set(request, "metrics", definitions);
    return true;
}

static const json_t *metric_of(const json_t *row, const char *name)
{
    return json_object_get(json_object_get(row, "metrics"), name);
}

static bool is_estimate(const json_t *metric, const char *key)
{
    return flag_at(metric, g_str_equal(key, "exclusive") ? "exclusive_estimated" : "estimated");
}

/* Where counters were not read in a region's callees, only its inclusive value is known. */
static const char *key_for(const json_t *row, const char *name, const char *key)
{
    const json_t *metric = metric_of(row, name);
    if (!g_str_equal(key, "exclusive") || !isnan(number_at(metric, key)) ||
        isnan(number_at(metric, "inclusive")) || text_is(row, "kind", "root"))
        return key;
    json_t *counters = json_object_get(row, "counters");
    for (void *at = json_object_iter(counters); at; at = json_object_iter_next(counters, at))
        if (isnan(number_at(json_object_iter_value(at), "exclusive")) &&
            !isnan(number_at(json_object_iter_value(at), "inclusive")))
            return "inclusive";
    return key;
}

enum trait {
    IS_KNOWN,
    IS_ESTIMATE,
    IS_STAND_IN
};

static bool any_has(const json_t *rows, const char *name, const char *wanted, enum trait trait)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *metric = metric_of(json_array_get(rows, i), name);
        const char *key = key_for(json_array_get(rows, i), name, wanted);
        if (trait == IS_KNOWN      ? !isnan(number_at(metric, key))
            : trait == IS_ESTIMATE ? is_estimate(metric, key)
                                   : key != wanted)
            return true;
    }
    return false;
}

struct metric_columns metric_columns_create(const json_t *result, const json_t *rows,
                                            const char *key, enum output_format format)
{
    const json_t *formulas = json_object_get(result, "formulas");
    struct metric_columns columns = {g_ptr_array_new(), key, format == OUTPUT_TEXT};
    for (size_t i = 0; i < json_array_size(formulas); i++) {
        const json_t *formula = json_array_get(formulas, i);
        const char *name = text_or(formula, "name", "");
        if (!columns.is_text || flag_at(formula, "requested") || any_has(rows, name, key, IS_KNOWN))
            g_ptr_array_add(columns.names, (void *)name);
    }
    return columns;
}

void metric_columns_clear(struct metric_columns *columns)
{
    g_ptr_array_unref(columns->names);
}

static const char *const *keys_of(const struct metric_columns *columns)
{
    static const char *const both[] = {"inclusive", "exclusive", "estimated", "exclusive_estimated",
                                       NULL};
    static const char *const total[] = {"total", "estimated", NULL};
    return columns->key ? total : both;
}

void metric_columns_head(const struct metric_columns *columns, struct table *table)
{
    for (guint i = 0; i < columns->names->len; i++) {
        const char *name = columns->names->pdata[i];
        g_autofree char *capitals = g_ascii_strup(name, -1);
        if (columns->is_text)
            table_column(table, capitals, TABLE_RIGHT);
        for (const char *const *key = keys_of(columns); !columns->is_text && *key; key++) {
            g_autofree char *heading = g_strconcat(name, "_", *key, NULL);
            table_column(table, heading, TABLE_AUTO);
        }
    }
}

static struct word phrase_metric(const json_t *row, const char *name, const char *wanted)
{
    const char *key = key_for(row, name, wanted);
    const json_t *metric = metric_of(row, name);
    const double value = number_at(metric, key);
    const bool is_share = g_str_has_suffix(name, "_share") || g_str_has_suffix(name, "_miss_rate");
    return format_word("%s%s%s", key == wanted ? "" : "+", is_estimate(metric, key) ? "~" : "",
                       (is_share ? format_share : format_ratio)(value).text);
}

void metric_columns_fill(const struct metric_columns *columns, struct table *table,
                         const json_t *row)
{
    for (guint i = 0; i < columns->names->len; i++) {
        const char *name = columns->names->pdata[i];
        if (columns->is_text)
            table_text(table, phrase_metric(row, name, columns->key).text);
        else
            table_values(table, metric_of(row, name), keys_of(columns));
    }
}

static void print_totals(const json_t *result)
{
    const json_t *formulas = json_object_get(result, "formulas");
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(formulas); i++) {
        const char *name = text_or(json_array_get(formulas, i), "name", "");
        if (!isnan(number_at(metric_of(result, name), "total")))
            g_string_append_printf(line, "%s%s %s", line->len ? ", " : "", name,
                                   phrase_metric(result, name, "total").text);
    }
    if (line->len)
        output_line(stdout, "In all, by wall time: %s.", line->str);
}

void metrics_print_legend(const struct metric_columns *columns, const json_t *result,
                          const json_t *rows)
{
    bool has_estimates = false, has_stand_ins = false;
    for (guint i = 0; i < columns->names->len; i++) {
        has_estimates |= any_has(rows, columns->names->pdata[i], columns->key, IS_ESTIMATE);
        has_stand_ins |= any_has(rows, columns->names->pdata[i], columns->key, IS_STAND_IN);
    }
    if (columns->names->len && !g_str_equal(columns->key, "total"))
        printf("Metrics are ratios of sums, %s what a region calls; rates are per thread.\n",
               g_str_equal(columns->key, "inclusive") ? "with" : "without");
    if (has_stand_ins)
        puts("+ marks one with the regions inside, in which its counters were not read.");
    if (has_estimates)
        puts("~ marks a metric of estimated times or counts.");
    print_totals(result);
    metrics_print_missing(stdout, "", result);
}

void metrics_print_missing(FILE *out, const char *prefix, const json_t *result)
{
    const json_t *formulas = json_object_get(result, "formulas");
    for (size_t i = 0; i < json_array_size(formulas); i++) {
        const json_t *formula = json_array_get(formulas, i);
        const json_t *missing = json_object_get(formula, "missing");
        g_autoptr(GString) names = g_string_new(NULL);
        for (size_t j = 0; j < json_array_size(missing); j++)
            g_string_append_printf(names, "%s%s", j ? ", " : "",
                                   json_string_value(json_array_get(missing, j)));
        if (names->len)
            output_line(out, "%s%s uses %s, which this job did not measure.", prefix,
                        text_or(formula, "name", ""), names->str);
    }
}
