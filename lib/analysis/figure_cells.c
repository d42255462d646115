#include "lib/analysis/figure_cells.h"

#include "lib/analysis/core/counted.h"
#include "lib/analysis/core/result.h"

struct counter_cells {
    struct cells *inclusive, *exclusive;
    struct cells *estimated, *partial, *inclusive_s, *exclusive_s; /* of one that is read */
};

struct figure_cells {
    struct cell_table *table;
    const struct metrics *metrics;
    bool has_metrics;
    struct cells *calls, *inclusive_s, *exclusive_s, *estimated, *exclusive_estimated, *bytes_sent;
    struct cells *shortest_s, *longest_s, *filtered_since_s, *unrecorded_calls, *repeated;
    struct counter_cells *counters; /* by metric id */
};

static void add_counted(struct cell_table *table, const struct scope *scope)
{
    g_autoptr(GPtrArray) names = counted_names(scope);
    for (guint i = 0; i < names->len; i++) {
        cell_table_column(table, names->pdata[i], "inclusive", CELL_REAL);
        cell_table_column(table, names->pdata[i], "exclusive", CELL_REAL);
    }
}

struct figure_cells *figure_cells_create(struct cell_table *table, const struct scope *scope,
                                         const struct metrics *metrics)
{
    struct figure_cells *cells = g_new(struct figure_cells, 1);
    *cells = (struct figure_cells){table, metrics, .has_metrics = derived_has_shown(metrics)};
    cells->calls = cell_table_column(table, "calls", NULL, CELL_COUNT);
    cells->inclusive_s = cell_table_column(table, "inclusive_s", NULL, CELL_REAL);
    cells->exclusive_s = cell_table_column(table, "exclusive_s", NULL, CELL_REAL);
    cells->estimated = cell_table_column(table, "estimated", NULL, CELL_MARK);
    cells->exclusive_estimated = cell_table_column(table, "exclusive_estimated", NULL, CELL_MARK);
    cells->bytes_sent = cell_table_column(table, "bytes_sent", NULL, CELL_COUNT);
    cells->shortest_s = cell_table_column(table, "shortest_s", NULL, CELL_REAL);
    cells->longest_s = cell_table_column(table, "longest_s", NULL, CELL_REAL);
    cells->filtered_since_s = cell_table_column(table, "filtered_since_s", NULL, CELL_REAL);
    cells->unrecorded_calls = cell_table_column(table, "unrecorded_calls", NULL, CELL_COUNT);
    cells->repeated = cell_table_column(table, "repeated", NULL, CELL_MARK);
    cells->counters = g_new0(struct counter_cells, scope->job->lists.metrics->len);
    add_counted(table, scope);
    return cells;
}

void figure_cells_destroy(struct figure_cells *cells)
{
    g_free(cells->counters);
    g_free(cells);
}

static void set_reading(struct cell_table *table, struct counter_cells *cells,
                        const struct column *column, const struct figures *figures)
{
    const char *name = column->metric->name;
    if (!cells->estimated) {
        cells->estimated = cell_table_column(table, name, "estimated", CELL_MARK);
        cells->partial = cell_table_column(table, name, "partial", CELL_MARK);
        cells->inclusive_s = cell_table_column(table, name, "inclusive_s", CELL_REAL);
        cells->exclusive_s = cell_table_column(table, name, "exclusive_s", CELL_REAL);
    }
    cells_set(cells->estimated, column->is_estimated);
    cells_set(cells->partial, column_is_partial(column, figures));
    cells_set(cells->inclusive_s, column->inclusive_s);
    cells_set(cells->exclusive_s, isnan(column->exclusive) ? NAN : column->exclusive_s);
}

static void set_counter(struct figure_cells *all, const struct column *column,
                        const struct figures *figures)
{
    struct counter_cells *cells = &all->counters[column->metric->id];
    if (!cells->inclusive) {
        const char *name = column->metric->name;
        cells->inclusive = cell_table_column(all->table, name, "inclusive", CELL_REAL);
        cells->exclusive = cell_table_column(all->table, name, "exclusive", CELL_REAL);
    }
    cells_set(cells->inclusive, column->inclusive);
    cells_set(cells->exclusive, column->exclusive);
    if (column->is_counter)
        set_reading(all->table, cells, column, figures);
}

static void set_metric(struct cell_table *table, const char *name, json_t *values)
{
    const char *key;
    json_t *value;
    json_object_foreach(values, key, value)
    {
        if (json_is_boolean(value))
            cells_set(cell_table_column(table, name, key, CELL_MARK), json_is_true(value));
        else
            cells_set(cell_table_column(table, name, key, CELL_REAL),
                      json_is_number(value) ? json_number_value(value) : NAN);
    }
}

static void set_metrics(const struct figure_cells *cells, const struct figures *figures,
                        const struct region *region)
{
    json_auto_t *object = json_object();
    derived_put(cells->metrics, figures, region, object);
    const char *name;
    json_t *values;
    json_object_foreach(json_object_get(object, "metrics"), name, values)
        set_metric(cells->table, name, values);
}

void figure_cells_set(struct figure_cells *cells, const struct figures *figures,
                      const struct region *region)
{
    const struct column *sent = figures_column(figures, WIRE_BYTES_SENT);
    cells_set(cells->calls, figures_calls(figures));
    cells_set(cells->inclusive_s, figures->inclusive_s);
    cells_set(cells->exclusive_s, figures->exclusive_s);
    cells_set(cells->estimated, figures->is_estimated);
    cells_set(cells->exclusive_estimated, figures->is_estimated || figures->has_estimated_child);
    cells_set(cells->bytes_sent, sent ? sent->exclusive : figures->flags ? NAN : 0);
    cells_set(cells->shortest_s, figures->threads ? figures->shortest_s : NAN);
    cells_set(cells->longest_s, figures->threads ? figures->longest_s : NAN);
    cells_set(cells->repeated, (figures->flags & NODE_REPEATED) != 0);
    for (guint i = 0; figures->columns && i < figures->columns->len; i++)
        if (&g_array_index(figures->columns, struct column, i) != sent)
            set_counter(cells, &g_array_index(figures->columns, struct column, i), figures);
    if (cells->has_metrics)
        set_metrics(cells, figures, region);
}

void figure_cells_set_filtered(struct figure_cells *cells, const struct filtered *filtered,
                               const struct region *region, bool is_whole_name)
{
    const struct filtered_loss loss = filtered_loss(filtered, region, is_whole_name);
    cells_set(cells->filtered_since_s, loss.since_s);
    cells_set(cells->unrecorded_calls, loss.calls);
}
