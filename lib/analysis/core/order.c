#include "lib/analysis/core/order.h"

#include "lib/analysis/core/result.h"

static double own_amount(const struct figures *figures, const char *metric)
{
    const struct column *column = figures_column(figures, metric);
    return !column ? 0 : isnan(column->exclusive) ? column->inclusive : column->exclusive;
}

static double by_exclusive(const struct profile *profile, uint32_t row)
{
    return profile->figures[row].exclusive_s;
}

static double by_inclusive(const struct profile *profile, uint32_t row)
{
    return profile->figures[row].inclusive_s;
}

static double by_calls(const struct profile *profile, uint32_t row)
{
    return (double)profile->figures[row].calls;
}

static double by_bytes(const struct profile *profile, uint32_t row)
{
    return own_amount(&profile->figures[row], WIRE_BYTES_SENT);
}

static double by_max(const struct profile *profile, uint32_t row)
{
    return profile_spreads(profile, row).exclusive.max_s;
}

static double by_imbalance(const struct profile *profile, uint32_t row)
{
    const struct spread spread = profile_spreads(profile, row).exclusive;
    return spread.max_s - spread.mean_s;
}

static double by_longest(const struct profile *profile, uint32_t row)
{
    return isfinite(profile->figures[row].longest_s) ? profile->figures[row].longest_s : 0;
}

/* Ties go by name, so all rows tie. */
static double by_name(const struct profile *profile G_GNUC_UNUSED, uint32_t row G_GNUC_UNUSED)
{
    return 0;
}

/* A key is the heading of its column, or its name in JSON. */
static const struct sort_key {
    const char *names[3];
    double (*cost)(const struct profile *profile, uint32_t row);
} sort_keys[] = {
    {{"self", "exclusive", "exclusive_s"}, by_exclusive},
    {{"total", "inclusive", "inclusive_s"}, by_inclusive},
    {{"calls"}, by_calls},
    {{"sent", "bytes", WIRE_BYTES_SENT}, by_bytes},
    {{"max", "exclusive_max_s"}, by_max},
    {{"imbalance"}, by_imbalance},
    {{"longest", "longest_s"}, by_longest},
    {{"name"}, by_name},
};

static const struct sort_key *sort_key_named(const char *name)
{
    for (size_t key = 0; key < G_N_ELEMENTS(sort_keys); key++) {
        const char *const *names = sort_keys[key].names;
        for (size_t i = 0; i < G_N_ELEMENTS(sort_keys[key].names) && names[i]; i++)
            if (g_ascii_strcasecmp(names[i], name) == 0)
                return &sort_keys[key];
    }
    return NULL;
}

/* Whether any row has the metric: the root's inclusive amounts cover them all. */
static bool check_metric(const struct profile *profile, const char *name, struct error *err)
{
    const struct figures *root = &profile->figures[0];
    if (figures_column(root, name))
        return true;
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t key = 0; key < G_N_ELEMENTS(sort_keys); key++)
        g_string_append_printf(known, "%s%s", key ? ", " : "", sort_keys[key].names[0]);
    for (guint i = 0; root->columns && i < root->columns->len; i++) {
        const char *metric = g_array_index(root->columns, struct column, i).metric->name;
        if (!sort_key_named(metric))
            g_string_append_printf(known, ", %s", metric);
    }
    return error_set(err, ERROR_INVALID, "cannot sort by \"%.40s\"; the keys are %s", name,
                     known->str);
}

struct ranking {
    const struct row *rows;
    const double *costs;
};

static int compare_rows(const void *a, const void *b, void *context)
{
    const struct ranking *ranking = context;
    uint32_t left = *(const uint32_t *)a;
    uint32_t right = *(const uint32_t *)b;
    int order = COMPARE(ranking->costs[right], ranking->costs[left]);
    return order ? order
                 : strcmp(ranking->rows[left].region->name, ranking->rows[right].region->name);
}

/* Many short sorts, where only the order among siblings will matter. */
static void sort_siblings(uint32_t *rows, uint32_t count, struct ranking *ranking)
{
    g_autofree uint32_t *next = g_new0(uint32_t, count + 1);
    for (uint32_t row = 1; row < count; row++)
        next[ranking->rows[row].parent + 1]++;
    next[0] = 1;
    for (uint32_t parent = 1; parent < count; parent++)
        next[parent] += next[parent - 1];
    for (uint32_t row = 1; row < count; row++)
        rows[next[ranking->rows[row].parent]++] = row;
    for (uint32_t parent = 0, first = 1; parent < count; first = next[parent++])
        if (next[parent] - first > 1)
            g_qsort_with_data(rows + first, (gint)(next[parent] - first), sizeof *rows,
                              compare_rows, ranking);
}

static GArray *all_by_cost(const struct profile *profile, const struct sort_key *key,
                           const struct order_request *request)
{
    const struct layout *layout = &profile->layout;
    g_autofree double *costs = g_new0(double, layout->count);
    GArray *rows = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), layout->count);
    g_array_set_size(rows, layout->count);
    for (uint32_t row = 0; row < layout->count; row++) {
        costs[row] = request->costs ? request->costs[row]
                     : key          ? key->cost(profile, row)
                                    : own_amount(&profile->figures[row], request->sort);
        g_array_index(rows, uint32_t, row) = row;
    }
    struct ranking ranking = {layout->rows, costs};
    if (layout->is_tree && request->top >= layout->count)
        sort_siblings(&g_array_index(rows, uint32_t, 0), rows->len, &ranking);
    else
        g_array_sort_with_data(rows, compare_rows, &ranking);
    return rows;
}

static void keep_top(GArray *rows, const struct profile *profile,
                     const struct order_request *request, uint32_t *omitted)
{
    const struct layout *layout = &profile->layout;
    g_autofree bool *is_kept = g_new0(bool, layout->count);
    uint32_t taken = 0;
    for (guint i = 0; i < rows->len && taken < request->top; i++) {
        uint32_t row = g_array_index(rows, uint32_t, i);
        if (!profile->figures[row].threads || layout->rows[row].depth > request->depth)
            continue;
        taken++;
        for (; row != NO_INDEX && !is_kept[row]; row = layout->rows[row].parent)
            is_kept[row] = true;
    }
    guint kept = 0;
    *omitted = 0;
    for (guint i = 0; i < rows->len; i++) {
        uint32_t row = g_array_index(rows, uint32_t, i);
        if (is_kept[row])
            g_array_index(rows, uint32_t, kept++) = row;
        else if (profile->figures[row].threads)
            ++*omitted;
    }
    g_array_set_size(rows, kept);
}

static void arrange_as_tree(GArray *rows, const struct layout *layout)
{
    g_autofree uint32_t *parents = g_new0(uint32_t, layout->count);
    for (uint32_t row = 0; row < layout->count; row++)
        parents[row] = layout->rows[row].parent;
    uint32_t *sequence = &g_array_index(rows, uint32_t, 0);
    g_autofree uint32_t *order = depth_first(parents, layout->count, sequence, rows->len);
    for (guint i = 0; i < rows->len; i++)
        sequence[i] = order[i];
}

GArray *order_rows(const struct profile *profile, const struct order_request *request,
                   uint32_t *omitted, struct error *err)
{
    const struct sort_key *key = sort_key_named(request->sort);
    if (!key && !request->costs && !check_metric(profile, request->sort, err))
        return NULL;
    GArray *rows = all_by_cost(profile, key, request);
    keep_top(rows, profile, request, omitted);
    if (profile->layout.is_tree)
        arrange_as_tree(rows, &profile->layout);
    return rows;
}
