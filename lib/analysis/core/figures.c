#include "lib/analysis/core/figures.h"

#include "lib/analysis/core/result.h"

/* An open call's counters are read before its time is, and a process's start after its clock. */
#define OPEN_SLACK_S 0.1
#define SHARE_SLACK 0.02

const struct column *figures_column(const struct figures *figures, const char *metric)
{
    for (guint i = 0; i < figures_column_count(figures); i++)
        if (strcmp(figures_column_at(figures, i)->metric->name, metric) == 0)
            return figures_column_at(figures, i);
    return NULL;
}

void figures_add(struct figures *sum, const struct figures *part)
{
    bool is_first = sum->threads == 0;
    sum->shortest_s = is_first ? part->shortest_s : known_lesser(sum->shortest_s, part->shortest_s);
    sum->longest_s = is_first ? part->longest_s : known_greater(sum->longest_s, part->longest_s);
    sum->threads += part->threads;
    sum->calls += part->calls;
    sum->timed_calls += part->timed_calls;
    sum->flags |= part->flags;
    sum->is_estimated |= part->is_estimated;
    sum->has_estimated_child |= part->has_estimated_child;
    sum->inclusive_s += part->inclusive_s;
    sum->exclusive_s += part->exclusive_s;
    for (guint i = 0; i < figures_column_count(part); i++)
        figures_add_column(sum, figures_column_at(part, i));
}

double figures_calls(const struct figures *figures)
{
    return figures->flags & NODE_UNCOUNTED ? NAN : (double)figures->calls;
}

void figures_clear(struct figures *figures)
{
    if (figures->columns)
        g_array_unref(figures->columns);
    *figures = (struct figures){0};
}

void figures_free(struct figures *array, uint32_t count)
{
    for (uint32_t i = 0; array && i < count; i++)
        if (array[i].columns)
            g_array_unref(array[i].columns);
    g_free(array);
}

bool reading_falls_short(double read_s, double whole_s, bool is_open)
{
    return whole_s - read_s > SHARE_SLACK * whole_s + (is_open ? OPEN_SLACK_S : 0);
}

bool column_is_partial(const struct column *column, const struct figures *figures)
{
    return column->is_counter &&
           (column->falls_short ||
            reading_falls_short(column->nodes_s, figures->inclusive_s, false));
}

static void put_reading(json_t *counter, const struct column *column, const struct figures *figures)
{
    put(counter, "estimated", json_boolean(column->is_estimated));
    put(counter, "partial", json_boolean(column_is_partial(column, figures)));
    put_real(counter, "inclusive_s", column->inclusive_s);
    put_real(counter, "exclusive_s", isnan(column->exclusive) ? NAN : column->exclusive_s);
}

static json_t *counters_of(const struct figures *figures)
{
    json_t *counters = json_object();
    for (guint i = 0; i < figures_column_count(figures); i++) {
        const struct column *column = figures_column_at(figures, i);
        if (strcmp(column->metric->name, WIRE_BYTES_SENT) == 0)
            continue;
        json_t *counter = json_object();
        put_amount(counter, "inclusive", column->inclusive);
        put_amount(counter, "exclusive", column->exclusive);
        if (column->is_counter)
            put_reading(counter, column, figures);
        put(counters, column->metric->name, counter);
    }
    return counters;
}

void figures_put(const struct figures *figures, const struct region *region, json_t *object)
{
    const struct column *sent = figures_column(figures, WIRE_BYTES_SENT);
    put_text(object, "kind", region_kind_name(region->kind));
    if (figures->flags & NODE_UNCOUNTED)
        put(object, "calls", NULL);
    else
        put_count(object, "calls", figures->calls);
    put_real(object, "inclusive_s", figures->inclusive_s);
    put_real(object, "exclusive_s", figures->exclusive_s);
    put(object, "estimated", json_boolean(figures->is_estimated));
    put(object, "exclusive_estimated",
        json_boolean(figures->is_estimated || figures->has_estimated_child));
    put_amount(object, "bytes_sent", sent ? sent->exclusive : figures->flags ? NAN : 0);
    put(object, "counters", counters_of(figures));
    put_real(object, "shortest_s", figures->threads ? figures->shortest_s : NAN);
    put_real(object, "longest_s", figures->threads ? figures->longest_s : NAN);
}
