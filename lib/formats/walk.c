#include "lib/formats/walk.h"

#include <math.h>

#include "lib/analysis/core/origins.h"
#include "lib/analysis/core/scope.h"
#include "lib/analysis/core/tally.h"
#include "lib/base/compare.h"

#define EVEN_GROWTH_MAX 16
#define EVEN_THREADS_MAX 1000000 /* as many as a reader takes */

struct walk_sums {
    struct layout layout;
    struct tally tally;
    struct origin *origins; /* by region */
    uint32_t *source;       /* by row: that of the layout */
    uint32_t *row_of;       /* the reverse; NO_INDEX for one that is left out */
    bool *may_be_unknown;   /* by metric id: where a row has none of it; else that means 0 */
    bool *is_selected;      /* by row */
};

static void list_threads(struct walk *walk)
{
    struct scope scope;
    scope_whole(&scope, walk->job);
    GArray *threads = g_array_new(FALSE, FALSE, sizeof(struct walk_thread));
    struct walk_thread next = {0};
    for (guint i = 0; i < scope.members->len; i++) {
        const struct member *member = scope_member(&scope, i);
        if (i == 0 || member->rank != scope_member(&scope, i - 1)->rank) {
            next.rank = member->rank != NO_RANK ? (uint32_t)member->rank : next.rank + (i > 0);
            next.number = 0;
        }
        next.process = member->process;
        for (guint t = 0; t < member->process->threads->len; t++, next.number++) {
            next.thread = member->process->threads->pdata[t];
            g_array_append_val(threads, next);
        }
    }
    walk->thread_count = threads->len;
    walk->threads = (struct walk_thread *)g_array_free(threads, FALSE);
    scope_clear(&scope);
}

static void count_ranks(struct walk *walk)
{
    for (uint32_t first = 0, end; first < walk->thread_count; first = end, walk->rank_count++) {
        end = walk_rank_end(walk, first);
        walk->most_threads = MAX(walk->most_threads, end - first);
    }
}

static void list_metrics(struct walk *walk)
{
    const GPtrArray *all = walk->job->lists.metrics;
    g_autofree bool *is_used = g_new0(bool, all->len);
    walk->sums->may_be_unknown = g_new0(bool, all->len);
    for (uint32_t t = 0; t < walk->thread_count; t++) {
        const GArray *values = walk->threads[t].thread->values;
        for (guint i = 0; i < values->len; i++) {
            const struct value *value = &g_array_index(values, struct value, i);
            is_used[value->metric->id] = true;
            walk->sums->may_be_unknown[value->metric->id] |= value->is_counter || value->is_stated;
        }
    }
    walk->metrics = g_new(const struct metric *, all->len);
    for (guint id = 0; id < all->len; id++)
        if (is_used[id])
            walk->metrics[walk->metric_count++] = all->pdata[id];
}

/* By row of the layout, the flags of its nodes; NODE_STATED stands for having any. */
static uint8_t *survey(struct walk *walk)
{
    const struct layout *layout = &walk->sums->layout;
    uint8_t *flags = g_new0(uint8_t, layout->count);
    for (uint32_t t = 0; t < walk->thread_count; t++) {
        const struct thread *thread = walk->threads[t].thread;
        for (uint32_t i = 0; i < thread->nodes->len; i++) {
            const struct node *node = thread_node(thread, i);
            flags[layout->row_of[node->path->id]] |= (uint8_t)(node->flags | NODE_STATED);
            walk->has_calls |= !(node->flags & NODE_UNCOUNTED);
        }
    }
    return flags;
}

static void add_row(struct walk *walk, uint32_t source, uint8_t flags)
{
    struct walk_sums *sums = walk->sums;
    const struct row *row = &sums->layout.rows[source];
    const struct origin *origin = &sums->origins[row->region->id];
    sums->source[walk->row_count] = source;
    sums->row_of[source] = walk->row_count;
    walk->rows[walk->row_count++] = (struct walk_row){
        .region = row->region,
        .origin = origin->file ? origin : NULL,
        .parent = source ? sums->row_of[row->parent] : NO_INDEX,
        .depth = row->depth,
        .flags = flags & (NODE_UNPLACED | NODE_REPEATED | NODE_SAMPLED),
    };
}

static void list_rows(struct walk *walk, bool with_repeated)
{
    struct walk_sums *sums = walk->sums;
    const uint32_t count = sums->layout.count;
    g_autofree uint8_t *flags = survey(walk);
    g_autofree uint32_t *parents = g_new0(uint32_t, count);
    for (uint32_t i = 1; i < count; i++)
        parents[i] = sums->layout.rows[i].parent;
    g_autofree uint32_t *order = depth_first(parents, count, NULL, count);
    add_row(walk, 0, 0);
    for (uint32_t i = 1; i < count; i++) {
        const uint32_t row = order[i];
        sums->row_of[row] = NO_INDEX;
        if (flags[row] && sums->row_of[parents[row]] != NO_INDEX &&
            (with_repeated || !(flags[row] & NODE_REPEATED)))
            add_row(walk, row, flags[row]);
    }
}

static void find_recursion(struct walk *walk)
{
    g_autofree uint32_t *open = g_new0(uint32_t, walk->job->lists.regions->len);
    for (uint32_t i = 1; i < walk->row_count; i++) {
        for (uint32_t left = i - 1; left != walk->rows[i].parent; left = walk->rows[left].parent)
            open[walk->rows[left].region->id]--;
        walk->rows[i].is_recursive = open[walk->rows[i].region->id]++ > 0;
    }
}

struct walk *walk_create(const struct job *job, bool with_repeated)
{
    struct walk *walk = g_new0(struct walk, 1);
    struct walk_sums *sums = walk->sums = g_new0(struct walk_sums, 1);
    walk->job = job;
    walk->selection = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    layout_init(&sums->layout, job, true, false);
    tally_init(&sums->tally, &sums->layout);
    sums->origins = origins_by_region(job);
    sums->source = g_new(uint32_t, sums->layout.count);
    sums->row_of = g_new(uint32_t, sums->layout.count);
    sums->is_selected = g_new0(bool, sums->layout.count);
    walk->rows = g_new(struct walk_row, sums->layout.count);
    list_threads(walk);
    count_ranks(walk);
    list_metrics(walk);
    list_rows(walk, with_repeated);
    find_recursion(walk);
    return walk;
}

void walk_destroy(struct walk *walk)
{
    if (!walk)
        return;
    tally_clear(&walk->sums->tally);
    layout_clear(&walk->sums->layout);
    g_free(walk->sums->origins);
    g_free(walk->sums->source);
    g_free(walk->sums->row_of);
    g_free(walk->sums->is_selected);
    g_free(walk->sums->may_be_unknown);
    g_free(walk->sums);
    g_array_unref(walk->selection);
    g_free(walk->metrics);
    g_free(walk->threads);
    g_free(walk->rows);
    g_free(walk);
}

uint32_t walk_even_width(const struct walk *walk)
{
    const uint64_t threads = (uint64_t)walk->rank_count * walk->most_threads;
    return threads <= MIN((uint64_t)walk->thread_count * EVEN_GROWTH_MAX, EVEN_THREADS_MAX)
               ? walk->most_threads
               : 0;
}

uint32_t walk_rank_end(const struct walk *walk, uint32_t first)
{
    uint32_t end = first + 1;
    while (end < walk->thread_count && walk->threads[end].rank == walk->threads[first].rank)
        end++;
    return end;
}

void walk_select(struct walk *walk, uint32_t first, uint32_t end)
{
    struct walk_sums *sums = walk->sums;
    for (guint i = 0; i < walk->selection->len; i++)
        sums->is_selected[g_array_index(walk->selection, uint32_t, i)] = false;
    g_array_set_size(walk->selection, 0);
    tally_reset(&sums->tally);
    for (uint32_t i = first; i < end; i++)
        tally_add_thread(&sums->tally, walk->threads[i].process, walk->threads[i].thread);
    for (guint i = 0; i < sums->tally.used->len; i++) {
        uint32_t row = sums->row_of[g_array_index(sums->tally.used, uint32_t, i)];
        for (; row != NO_INDEX && !sums->is_selected[row]; row = walk->rows[row].parent) {
            sums->is_selected[row] = true;
            g_array_append_val(walk->selection, row);
        }
    }
    g_array_sort(walk->selection, compare_uint32);
}

static const struct figures *figures_at(const struct walk *walk, uint32_t row)
{
    return &walk->sums->tally.figures[walk->sums->source[row]];
}

double walk_calls(const struct walk *walk, uint32_t row)
{
    return figures_calls(figures_at(walk, row));
}

struct walk_amount walk_amount(const struct walk *walk, uint32_t row, const struct metric *metric)
{
    const struct figures *figures = figures_at(walk, row);
    if (metric == WALK_TIME)
        return (struct walk_amount){figures->inclusive_s, figures->exclusive_s};
    for (guint i = 0; figures->columns && i < figures->columns->len; i++) {
        const struct column *column = &g_array_index(figures->columns, struct column, i);
        if (column->metric == metric && !column_is_partial(column, figures))
            return (struct walk_amount){column->inclusive, column->exclusive};
    }
    const double missing =
        figures->threads == 0 || !walk->sums->may_be_unknown[metric->id] ? 0 : NAN;
    return (struct walk_amount){missing, missing};
}
