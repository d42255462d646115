/* Hits and time of source lines, with their extremes over the ranks that ran the function. */
#include "lib/analysis/core/options.h"
#include "lib/analysis/core/rank_list.h"
#include "lib/analysis/core/result.h"
#include "lib/analysis/core/table.h"
#include "lib/wire/line_patterns.h"

struct figures {
    uint64_t hits;
    double time_s;
    double mpi_s;
};

struct row {
    struct figures sum;
    struct figures of_rank; /* the one that is being added up */
    struct figures min;
    struct figures max;
    int32_t min_rank; /* by time, as is the next */
    int32_t max_rank;
};

struct function {
    const struct listing *listing;
    GArray *ranks;
    bool is_on_rank;
    struct row *rows; /* the whole function's, then one for each line */
};

struct sums {
    const struct job *job;
    const char *pattern;
    struct function *by_listing;
    GPtrArray *functions; /* those with rows */
    uint64_t row_count;
};

static void function_clear(void *data)
{
    struct function *function = data;
    g_array_unref(function->ranks);
    g_free(function->rows);
}

/* NULL for one that the pattern leaves out, or that is past the limit. */
static struct function *function_of(struct sums *sums, uint32_t id)
{
    struct function *function = &sums->by_listing[id];
    if (!function->listing) {
        const struct listing *listing = function->listing = sums->job->lists.listings->pdata[id];
        if (sums->pattern && !line_patterns_choose(sums->pattern, listing->region->name, false))
            return NULL;
        if ((sums->row_count += listing->line_count + 1) > RESULT_ROWS_MAX)
            return NULL;
        function->rows = g_new0(struct row, listing->line_count + 1);
        function->ranks = rank_set_create();
        g_ptr_array_add(sums->functions, function);
    }
    return function->rows ? function : NULL;
}

static void add_figures(struct figures *sum, struct figures more)
{
    sum->hits += more.hits;
    sum->time_s += more.time_s;
    sum->mpi_s += more.mpi_s;
}

static void add_process(struct sums *sums, const struct process *process)
{
    for (guint i = 0; i < process->lines->len; i++) {
        const struct line_total *total = &g_array_index(process->lines, struct line_total, i);
        struct function *function = function_of(sums, total->listing);
        if (!function)
            continue;
        const uint32_t index = total->line ? total->line - function->listing->first_line + 1 : 0;
        function->is_on_rank = true;
        function->rows[0].of_rank.hits += total->hits;
        add_figures(&function->rows[index].of_rank,
                    (struct figures){index ? total->hits : 0,
                                     (double)total->ticks * process->seconds_per_tick,
                                     (double)total->mpi_ticks * process->seconds_per_tick});
    }
}

static void close_row(struct row *row, int32_t rank, bool is_first)
{
    const struct figures own = row->of_rank;
    if (is_first)
        *row = (struct row){.min = own, .max = own, .min_rank = rank, .max_rank = rank};
    if (own.time_s < row->min.time_s)
        row->min_rank = rank;
    if (own.time_s > row->max.time_s)
        row->max_rank = rank;
    row->min = (struct figures){MIN(row->min.hits, own.hits), MIN(row->min.time_s, own.time_s),
                                MIN(row->min.mpi_s, own.mpi_s)};
    row->max = (struct figures){MAX(row->max.hits, own.hits), MAX(row->max.time_s, own.time_s),
                                MAX(row->max.mpi_s, own.mpi_s)};
    add_figures(&row->sum, own);
    row->of_rank = (struct figures){0};
}

static void close_rank(struct function *function, int32_t rank)
{
    if (!function->is_on_rank)
        return;
    for (uint32_t i = 0; i <= function->listing->line_count; i++)
        close_row(&function->rows[i], rank, function->ranks->len == 0);
    rank_set_add(function->ranks, rank);
    function->is_on_rank = false;
}

static void add_ranks(struct sums *sums, const struct scope *scope)
{
    for (guint first = 0, end; first < scope->members->len; first = end) {
        end = scope_rank_end(scope, first);
        for (guint i = first; i < end; i++)
            add_process(sums, scope_member(scope, i)->process);
        for (guint i = 0; i < sums->functions->len; i++)
            close_rank(sums->functions->pdata[i], scope_member(scope, first)->rank);
    }
}

static void put_row(json_t *object, const struct row *row)
{
    put_count(object, "hits", row->sum.hits);
    put_count(object, "hits_min", row->min.hits);
    put_count(object, "hits_max", row->max.hits);
    put_real(object, "time_s", row->sum.time_s);
    put_real(object, "time_min_s", row->min.time_s);
    put_real(object, "time_max_s", row->max.time_s);
    put_rank(object, "min_rank", row->min_rank);
    put_rank(object, "max_rank", row->max_rank);
    put_real(object, "mpi_s", row->sum.mpi_s);
    put_real(object, "mpi_min_s", row->min.mpi_s);
    put_real(object, "mpi_max_s", row->max.mpi_s);
}

/* Takes a line off `text`; NULL once it is used up. */
static json_t *next_text(const char **text)
{
    const char *start = *text, *end = start ? strchrnul(start, '\n') : NULL;
    *text = end && end[0] ? end + 1 : NULL;
    return start ? json_stringn(start, (size_t)(end - start)) : NULL;
}

static void put_function(json_t *object, const struct function *function)
{
    const struct listing *listing = function->listing;
    const char *text = listing->text;
    put_text(object, "name", listing->region->name);
    put_text(object, "file", listing->file);
    put_count(object, "line", listing->first_line);
    put(object, "has_source", json_boolean(text));
    rank_set_put(function->ranks, object);
    put_row(object, &function->rows[0]);
    json_t *lines = put_array(object, "lines");
    for (uint32_t i = 0; i < listing->line_count; i++) {
        json_t *line = add_object(lines);
        put_count(line, "line", listing->first_line + i);
        put_row(line, &function->rows[i + 1]);
        put(line, "text", next_text(&text));
    }
}

static int compare_costs(const void *a, const void *b)
{
    const struct function *left = *(struct function *const *)a;
    const struct function *right = *(struct function *const *)b;
    return COMPARE(right->rows[0].sum.time_s, left->rows[0].sum.time_s);
}

static void put_switches(json_t *result, const struct scope *scope)
{
    json_t *switches = put_array(result, "switches");
    for (uint32_t i = 0; i < scope->job->line_switches->len; i++) {
        const struct line_switch *change = job_line_switch_at(scope->job, i);
        json_t *object = add_object(switches);
        put_text(object, "pattern", change->pattern);
        put(object, "on", json_boolean(change->is_on));
        put_real(object, "set_s", scope_instant_s(scope, change->set_ns));
    }
}

bool analyse_lines(const struct scope *scope, const json_t *options, json_t *result,
                   struct error *err)
{
    uint32_t top = NO_LIMIT;
    struct sums sums = {.job = scope->job};
    if (!option_limit(options, "top", &top, err) ||
        !option_text(options, "pattern", &sums.pattern, err))
        return false;
    if (sums.pattern && !line_patterns_are_valid(sums.pattern))
        return error_set(err, ERROR_INVALID, "a pattern must be " LINE_PATTERNS_RULE);
    g_autofree struct function *by_listing G_GNUC_UNUSED = sums.by_listing =
        g_new0(struct function, scope->job->lists.listings->len);
    g_autoptr(GPtrArray) functions = sums.functions =
        g_ptr_array_new_with_free_func(function_clear);
    add_ranks(&sums, scope);
    if (!result_fits(sums.row_count, "name the functions with a PATTERN", err))
        return false;
    g_ptr_array_sort(functions, compare_costs);
    put_switches(result, scope);
    put_count(result, "omitted", functions->len - MIN(functions->len, top));
    json_t *list = put_array(result, "functions");
    for (guint i = 0; i < MIN(functions->len, top); i++)
        put_function(add_object(list), functions->pdata[i]);
    return true;
}
