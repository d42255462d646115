/* One call path on every rank, in columns: small and quick however many ranks there are. */
#include "lib/analysis/core/efficiency.h"
#include "lib/analysis/core/result.h"
#include "lib/analysis/core/sampled_spread.h"
#include "lib/analysis/core/table.h"
#include "lib/analysis/core/tally.h"
#include "lib/base/text.h"

struct gathering {
    struct tally tally;
    uint32_t row;
    bool *is_below; /* by row; the chosen one too */
    json_t *ranks, *hosts;
    json_t *metrics; /* {NAME: {"inclusive": [], "exclusive": []}} */
    bool is_estimated;
};

static bool is_called(const struct region *region, const char *step)
{
    const char *kind = region_kind_name(region->kind);
    if (!kind || !step || !g_str_has_prefix(step, kind) || step[strlen(kind)] != ':')
        return false;
    g_autofree char *name = text_valid(region->name, strlen(region->name));
    return g_str_equal(name, step + strlen(kind) + 1);
}

/* Children come after their parents, so one pass finds every step. */
static uint32_t row_of(const struct layout *layout, const json_t *path)
{
    uint32_t row = 0;
    size_t found = 0;
    for (uint32_t i = 1; i < layout->count && found < json_array_size(path); i++)
        if (layout->rows[i].parent == row &&
            is_called(layout->rows[i].region, json_string_value(json_array_get(path, found)))) {
            row = i;
            found++;
        }
    return found == json_array_size(path) ? row : NO_INDEX;
}

static json_t *amount_json(double amount)
{
    return !isfinite(amount) ? json_null() : amount == 0 ? json_integer(0) : json_real(amount);
}

/* Ranks that have nothing of a metric get 0, or null if it is a counter, which was not read. */
static void pad(json_t *metric, size_t ranks)
{
    const double amount = json_is_true(json_object_get(metric, "is_counter")) ? NAN : 0;
    json_t *columns[] = {json_object_get(metric, "inclusive"),
                         json_object_get(metric, "exclusive")};
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        while (json_array_size(columns[i]) < ranks)
            json_array_append_new(columns[i], amount_json(amount));
}

static void add_amounts(struct gathering *self, const char *name, struct column amounts)
{
    json_t *metric = json_object_get(self->metrics, name);
    if (!metric)
        put(self->metrics, name,
            metric = json_pack("{s[]s[]sb}", "inclusive", "exclusive", "is_counter",
                               amounts.is_counter));
    pad(metric, json_array_size(self->ranks));
    json_array_append_new(json_object_get(metric, "inclusive"), amount_json(amounts.inclusive));
    json_array_append_new(json_object_get(metric, "exclusive"), amount_json(amounts.exclusive));
}

static struct column mpi_time(struct gathering *self)
{
    const struct tally *tally = &self->tally;
    struct column time = {0};
    for (guint i = 0; i < tally->used->len; i++) {
        const uint32_t row = g_array_index(tally->used, uint32_t, i);
        if (!self->is_below[row])
            continue;
        self->is_estimated |= tally->figures[row].is_estimated;
        if (tally->layout->rows[row].region->kind != WIRE_MPI)
            continue;
        time.inclusive += tally->figures[row].exclusive_s;
        time.exclusive += row == self->row ? tally->figures[row].exclusive_s : 0;
    }
    return time;
}

static void add_figures(struct gathering *self, const struct figures *figures)
{
    const double calls = figures_calls(figures);
    add_amounts(self, "time",
                (struct column){.inclusive = figures->inclusive_s, figures->exclusive_s});
    add_amounts(self, "mpi", mpi_time(self));
    add_amounts(self, "calls", (struct column){.inclusive = calls, calls});
    for (guint i = 0; figures->columns && i < figures->columns->len; i++) {
        const struct column *column = &g_array_index(figures->columns, struct column, i);
        g_autofree char *name = g_strconcat("counter:", column->metric->name, NULL);
        add_amounts(self, name, *column);
    }
}

static void gather(struct gathering *self, const struct scope *scope)
{
    for (guint first = 0, end; first < scope->members->len; first = end) {
        const struct member *member = scope_member(scope, first);
        end = scope_rank_end(scope, first);
        tally_add_members(&self->tally, scope, first, end);
        if (self->tally.figures[self->row].threads)
            add_figures(self, &self->tally.figures[self->row]);
        json_array_append_new(self->ranks,
                              member->rank == NO_RANK ? json_null() : json_integer(member->rank));
        json_array_append_new(self->hosts, text_json(member->process->host));
        tally_reset(&self->tally);
    }
    for (void *at = json_object_iter(self->metrics); at;
         at = json_object_iter_next(self->metrics, at))
        pad(json_object_iter_value(at), json_array_size(self->ranks));
}

static void put_spread(const struct scope *scope, const struct layout *layout, uint32_t row,
                       json_t *result)
{
    g_autofree bool *is_below = g_new0(bool, layout->count);
    for (uint32_t i = row; i < layout->count; i++)
        is_below[i] = i == row || is_below[layout->rows[i].parent];
    struct gathering self = {.row = row, .is_below = is_below, .metrics = json_object()};
    self.ranks = put_array(result, "ranks");
    self.hosts = put_array(result, "hosts");
    tally_init(&self.tally, layout);
    gather(&self, scope);
    tally_clear(&self.tally);
    put(result, "metrics", self.metrics);
    put(result, "estimated", json_boolean(self.is_estimated));
}

bool analyse_spread(const struct scope *scope, const json_t *options, json_t *result,
                    struct error *err)
{
    const json_t *path = json_object_get(options, "path");
    const json_t *selection = json_object_get(options, "rank");
    if (path && !json_is_array(path))
        return error_set(err, ERROR_INVALID, "\"path\" must be an array of \"KIND:NAME\"");
    struct layout layout;
    layout_init(&layout, scope->job, true, false);
    const uint32_t row = row_of(&layout, path);
    bool done = row != NO_INDEX ||
                error_set(err, ERROR_NOT_FOUND, "the job has no such call path; choose another");
    if (done)
        put_spread(scope, &layout, row, result);
    if (done && json_is_array(json_object_get(options, "sampled")))
        done = sampled_spread_put(scope, &layout, row, options, result, err);
    layout_clear(&layout);
    if (row == 0)
        put(result, "efficiency", efficiency_of(scope, selection && !json_is_null(selection)));
    return done;
}
