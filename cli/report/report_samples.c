#include "cli/report/report_samples.h"

#include "cli/base/fields.h"
#include "cli/base/phrases.h"
#include "cli/report/report.h"

#define SHARE_SHOWN 0.005
#define SAMPLES_WORTH_SHOWING 10

struct style {
    bool is_tree;
    bool has_times;   /* under a region's keys */
    bool is_ranked;   /* rows are in order of the time in their first column */
    double least_s;   /* of a sample that is shown */
    const char *cost; /* that first column */
};

static json_t *figures_of(const struct style *style, const json_t *sample)
{
    static const char *const spread[] = {"min_s", "mean_s", "max_s", "max_rank"};
    json_t *figures =
        json_pack("{ss sb sb sO?}", "kind", "sample", "estimated", true, "exclusive_estimated",
                  true, "estimated_s", json_object_get(sample, "estimated_s"));
    if (!style->has_times)
        return figures;
    json_object_set(figures, "exclusive_s", json_object_get(sample, "estimated_s"));
    json_object_set(figures, "inclusive_s", json_object_get(sample, "inclusive_s"));
    for (size_t i = 0; i < G_N_ELEMENTS(spread); i++)
        json_object_set(
            figures,
            format_word("%s_%s", style->is_tree ? "inclusive" : "exclusive", spread[i]).text,
            json_object_get(sample, spread[i]));
    return figures;
}

static void copy_breakdown(const struct style *style, const json_t *region, const json_t *sample,
                           const char *breakdown, json_t *row)
{
    static const char *const identity[] = {"rank", "thread", "thread_name", "pid", "tid"};
    const json_t *of_region = json_object_get(region, breakdown);
    json_auto_t *parts = json_object();
    const char *key;
    json_t *part;
    json_object_foreach(json_object_get(sample, breakdown), key, part)
    {
        json_t *figures = figures_of(style, part);
        json_object_set(figures, "kind", json_object_get(row, "kind"));
        for (size_t i = 0; i < G_N_ELEMENTS(identity); i++)
            json_object_set(figures, identity[i],
                            json_object_get(json_object_get(of_region, key), identity[i]));
        json_object_set_new(parts, key, figures);
    }
    json_object_set(row, breakdown, parts);
}

static json_t *with_breakdowns(const struct style *style, const json_t *region,
                               const json_t *sample, json_t *row)
{
    copy_breakdown(style, region, sample, "by_rank", row);
    copy_breakdown(style, region, sample, "by_thread", row);
    return row;
}

static json_t *sample_row(const struct style *style, const json_t *region, const json_t *sample,
                          long long depth)
{
    json_t *row = figures_of(style, sample);
    json_object_set(row, "name", json_object_get(sample, "name"));
    json_object_set(row, "sampled_in", json_object_get(region, "name"));
    json_object_set_new(row, "depth", json_integer(depth + integer_at(sample, "depth")));
    return with_breakdowns(style, region, sample, row);
}

/* The rows for a region's samples, the outermost at `depth`. */
static json_t *sample_rows(const struct style *style, const json_t *region, long long depth)
{
    const json_t *samples = json_object_get(region, "samples");
    json_t *rows = json_array();
    for (size_t i = 0; i < json_array_size(samples); i++) {
        const json_t *sample = json_array_get(samples, i);
        bool only_repeats = !style->is_tree && text_is(sample, "name", text_or(region, "name", ""));
        if (!only_repeats &&
            number_at(sample, style->is_tree ? "inclusive_s" : "estimated_s") >= style->least_s)
            json_array_append_new(rows, sample_row(style, region, sample, depth));
    }
    return rows;
}

/* The root's counts include those of the functions that are split off it. */
static json_t *counts_as_bounds(const json_t *root)
{
    json_t *bounds = json_deep_copy(json_object_get(root, "counters")), *counter;
    const char *name;
    json_object_foreach(bounds, name, counter)
    {
        if (json_object_get(counter, "partial") && !isnan(number_at(counter, "exclusive")))
            json_object_set(counter, "inclusive", json_object_get(counter, "exclusive"));
        json_object_set_new(counter, "exclusive", json_null());
    }
    return bounds;
}

/* The root's samples, one row for those that are too small, and the root with what is left. */
static json_t *split_root(const struct style *style, const json_t *root)
{
    const json_t *unsampled = json_object_get(root, "unsampled");
    json_t *rows = sample_rows(style, root, 0);
    json_t *rest = figures_of(style, unsampled);
    json_object_set(rest, "kind", json_object_get(root, "kind"));
    json_object_set(rest, "name", json_object_get(root, "name"));
    json_object_set(rest, "inclusive_s", json_object_get(root, "inclusive_s"));
    json_object_set_new(rest, "counters", counts_as_bounds(root));
    double others_s = number_at(root, "exclusive_s") - number_at(rest, "exclusive_s");
    size_t place = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        others_s -= number_at(json_array_get(rows, i), "exclusive_s");
        place +=
            number_at(json_array_get(rows, i), "exclusive_s") >= number_at(rest, "exclusive_s");
    }
    json_array_insert_new(rows, place, with_breakdowns(style, root, unsampled, rest));
    if (others_s > 1e-6)
        json_array_append_new(rows, json_pack("{ss ss sb sf sb}", "name", "(other functions)",
                                              "kind", "sample", "estimated", true, "exclusive_s",
                                              others_s, "is_last", true));
    return rows;
}

/* Move the first rows of `waiting` that cost more than `cost_s`, each with what it calls. */
static void admit(const struct style *style, json_t *rows, json_t *waiting, double cost_s)
{
    const long long depth = integer_at(json_array_get(waiting, 0), "depth");
    for (json_t *row; (row = json_array_get(waiting, 0)); json_array_remove(waiting, 0)) {
        double own_s = flag_at(row, "is_last") ? 0 : number_at(row, style->cost);
        if (integer_at(row, "depth") == depth && own_s <= cost_s)
            return;
        json_array_append(rows, row);
    }
}

/* Keep the samples of only the outermost `depth` open regions waiting. */
static void close_to(const struct style *style, json_t *rows, json_t *open, size_t depth)
{
    for (size_t size; (size = json_array_size(open)) > depth; json_array_remove(open, size - 1))
        admit(style, rows, json_array_get(open, size - 1), -INFINITY);
}

static const json_t *root_to_split(const struct style *style, const json_t *regions)
{
    for (size_t i = 0; style->is_ranked && !style->is_tree && i < json_array_size(regions); i++)
        if (json_object_get(json_array_get(regions, i), "unsampled"))
            return json_array_get(regions, i);
    return NULL;
}

static json_t *merge(const struct style *style, const json_t *regions)
{
    json_t *rows = json_array();
    const json_t *root = root_to_split(style, regions);
    /* The samples that wait for their place: at the top level, then in each open region. */
    json_auto_t *open = json_pack("[o]", root ? split_root(style, root) : json_array());
    for (size_t i = 0; i < json_array_size(regions); i++) {
        json_t *region = json_array_get(regions, i);
        const long long depth = integer_at(region, "depth");
        if (region == root)
            continue;
        close_to(style, rows, open, (size_t)depth + 1);
        admit(style, rows, json_array_get(open, (size_t)depth),
              style->is_ranked ? number_at(region, style->cost) : -INFINITY);
        json_array_append(rows, region);
        json_array_append_new(open, sample_rows(style, region, depth + 1));
    }
    close_to(style, rows, open, 0);
    return rows;
}

/* Those whose number is unknown are shown. */
static long long count_samples(const json_t *result)
{
    const json_t *samples = json_object_get(result, "samples");
    long long count = 0;
    for (size_t i = 0; i < json_array_size(samples); i++) {
        const json_t *number = json_object_get(json_array_get(samples, i), "samples");
        count += json_is_null(number) ? SAMPLES_WORTH_SHOWING : json_integer_value(number);
    }
    return count;
}

static void keep_top(json_t *rows, long long top)
{
    size_t kept = 0;
    while (kept < json_array_size(rows) &&
           (integer_at(json_array_get(rows, kept), "depth") > 0 || top-- > 0))
        kept++;
    while (json_array_size(rows) > kept)
        json_array_remove(rows, json_array_size(rows) - 1);
}

static double total_of(const json_t *row)
{
    const double total_s = number_at(row, "inclusive_s");
    return isnan(total_s) ? 0 : total_s;
}

static int compare_totals(const void *left, const void *right)
{
    const double a = total_of(*(json_t *const *)left), b = total_of(*(json_t *const *)right);
    return (a < b) - (a > b);
}

/* The `top` costliest rows. In another order than by time, the regions have been chosen by it. */
static GHashTable *choose_in_tree(const struct style *style, const json_t *rows, long long top)
{
    GHashTable *chosen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) rivals = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        if (style->is_ranked || text_is(row, "kind", "sample"))
            g_ptr_array_add(rivals, row);
        else
            g_hash_table_add(chosen, row);
    }
    g_ptr_array_sort(rivals, compare_totals);
    for (guint i = 0; i < rivals->len && i < top; i++)
        g_hash_table_add(chosen, rivals->pdata[i]);
    return chosen;
}

static void keep_top_of_tree(const struct style *style, json_t *rows, long long top)
{
    g_autoptr(GHashTable) chosen = choose_in_tree(style, rows, top);
    long long next_depth = 0; /* of the next row that stays */
    for (size_t i = json_array_size(rows); i-- > 0;) {
        const json_t *row = json_array_get(rows, i);
        if (g_hash_table_contains(chosen, row) || integer_at(row, "depth") < next_depth)
            next_depth = integer_at(row, "depth");
        else
            json_array_remove(rows, i);
    }
}

json_t *report_rows_to_read(const json_t *result, const json_t *request)
{
    const bool is_tree = flag_at(request, "tree"), is_wide = flag_at(request, "wide");
    const struct style style = {
        .is_tree = is_tree,
        .has_times = true,
        .is_ranked =
            !text_at(request, "sort") || text_is(request, "sort", is_tree ? "total" : "self"),
        .least_s = is_wide ? 0 : SHARE_SHOWN * number_at(result, "total_s"),
        .cost = is_tree ? "inclusive_s" : "exclusive_s",
    };
    if (!is_wide && count_samples(result) < SAMPLES_WORTH_SHOWING)
        return json_incref((json_t *)report_rows(result));
    json_t *rows = merge(&style, report_rows(result));
    const long long top = integer_at(request, "top");
    if (top > 0 && is_tree)
        keep_top_of_tree(&style, rows, top);
    else if (top > 0)
        keep_top(rows, top);
    return rows;
}

json_t *report_rows_to_list(const json_t *result, const json_t *request)
{
    const struct style style = {.is_tree = flag_at(request, "tree"), .cost = "estimated_s"};
    return merge(&style, report_rows(result));
}

bool report_has_samples(const json_t *rows)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (text_is(json_array_get(rows, i), "kind", "sample"))
            return true;
    return false;
}
