#include "lib/analysis/frame.h"

#include "lib/analysis/core/options.h"
#include "lib/analysis/core/order.h"
#include "lib/analysis/core/origins.h"
#include "lib/analysis/core/result.h"
#include "lib/analysis/figure_cells.h"
#include "lib/analysis/spread_cells.h"
#include "lib/base/text.h"

#define ROWS_AHEAD 8

struct frame {
    const struct scope *scope;
    bool is_tree, by_rank, by_thread;
    struct profile profile;
    GArray *rows;       /* uint32_t: those of the layout that are shown, in order */
    uint32_t *position; /* by row of the layout: its index there */
    struct metrics *metrics;
    struct cell_table *table; /* the one being filled */
    struct figure_cells *figures;
    json_t *result;
};

static void put_regions(const struct job *job, json_t *result)
{
    g_autofree struct origin *origins = origins_by_region(job);
    json_t *regions = json_object();
    json_t *names = put_array(regions, "name"), *kinds = put_array(regions, "kind");
    json_t *files = put_array(regions, "file"), *lines = put_array(regions, "line");
    for (guint id = 0; id < job->lists.regions->len; id++) {
        const struct region *region = job->lists.regions->pdata[id];
        const char *file = origins[id].file;
        json_array_append_new(names, text_json(region->name));
        json_array_append_new(kinds, json_string(region_kind_name(region->kind)));
        json_array_append_new(files, file && *file ? text_json(file) : json_null());
        json_array_append_new(lines,
                              origins[id].line ? json_integer(origins[id].line) : json_null());
    }
    put(result, "regions", regions);
}

/* The report's order is not that in memory. */
static void prefetch(const struct profile *profile, uint32_t row)
{
    __builtin_prefetch(&profile->layout.rows[row]);
    __builtin_prefetch(&profile->figures[row]);
    __builtin_prefetch(&profile->figures[row].columns);
}

static void add_totals(const struct frame *frame)
{
    struct cells *region = cell_table_column(frame->table, "region", NULL, CELL_COUNT);
    struct cells *parent = cell_table_column(frame->table, "parent_id", NULL, CELL_COUNT);
    struct cells *depth = cell_table_column(frame->table, "depth", NULL, CELL_COUNT);
    const struct spread_cells spreads = spread_cells_of(frame->table, &frame->profile);
    cell_table_expect(frame->table, frame->rows->len);
    struct filtered *filtered = filtered_create(frame->scope, 0, frame->scope->members->len);
    for (guint i = 0; i < frame->rows->len; i++) {
        const uint32_t index = g_array_index(frame->rows, uint32_t, i);
        const struct row *row = &frame->profile.layout.rows[index];
        if (i + ROWS_AHEAD < frame->rows->len)
            prefetch(&frame->profile, g_array_index(frame->rows, uint32_t, i + ROWS_AHEAD));
        cells_set(region, row->region->id);
        cells_set(parent, row->depth ? (double)frame->position[row->parent] : NAN);
        cells_set(depth, row->depth);
        spread_cells_set(&spreads, index);
        figure_cells_set(frame->figures, &frame->profile.figures[index], row->region);
        figure_cells_set_filtered(frame->figures, filtered, row->region, !frame->is_tree);
        cell_table_end_row(frame->table);
    }
    filtered_destroy(filtered);
    put_regions(frame->scope->job, frame->result);
}

static int compare_positions(const void *a, const void *b, void *position)
{
    const uint32_t *of = position;
    return COMPARE(of[*(const uint32_t *)a], of[*(const uint32_t *)b]);
}

/* Picking out rows that are in order already is faster than sorting, unless they are few. */
static void order_used(const struct frame *frame, struct tally *tally)
{
    if (tally->used->len < frame->rows->len / 8) {
        g_array_sort_with_data(tally->used, compare_positions, frame->position);
        return;
    }
    for (guint i = 0, used = 0; i < frame->rows->len; i++) {
        const uint32_t row = g_array_index(frame->rows, uint32_t, i);
        if (tally->figures[row].threads)
            g_array_index(tally->used, uint32_t, used++) = row;
    }
}

/* Moves the tally of the members `first` up to `end` into the table, and returns its new place. */
static json_t *add_place(const struct frame *frame, struct tally *tally, guint first, guint end)
{
    struct cells *position = cell_table_column(frame->table, "row", NULL, CELL_COUNT);
    struct cells *place = cell_table_column(frame->table, "place", NULL, CELL_COUNT);
    json_t *places = json_object_get(frame->result, "places");
    const double number = (double)json_array_size(places);
    struct filtered *filtered = filtered_create(frame->scope, first, end);
    order_used(frame, tally);
    for (guint i = 0; i < tally->used->len; i++) {
        const uint32_t row = g_array_index(tally->used, uint32_t, i);
        const struct region *region = tally->layout->rows[row].region;
        cells_set(position, frame->position[row]);
        cells_set(place, number);
        figure_cells_set(frame->figures, &tally->figures[row], region);
        figure_cells_set_filtered(frame->figures, filtered, region,
                                  !frame->is_tree && !frame->by_thread);
        cell_table_end_row(frame->table);
    }
    filtered_destroy(filtered);
    tally_reset(tally);
    json_t *object = add_object(places);
    put_rank(object, "rank", scope_member(frame->scope, first)->rank);
    return object;
}

static void add_rank(const struct frame *frame, struct tally *tally, guint first, guint end)
{
    tally_add_members(tally, frame->scope, first, end);
    add_place(frame, tally, first, end);
}

static void add_threads(const struct frame *frame, struct tally *tally, guint first, guint end)
{
    for (guint i = first, number = 0; i < end; i++) {
        const struct process *process = scope_member(frame->scope, i)->process;
        for (guint at = 0; at < process->threads->len; at++) {
            const struct thread *thread = process->threads->pdata[at];
            tally_add_thread(tally, process, thread);
            json_t *place = add_place(frame, tally, i, i + 1);
            put_count(place, "thread", number++);
            put_text(place, "thread_name", thread->name);
            put_id(place, "pid", process->pid);
            put_id(place, "tid", thread->tid);
        }
    }
}

/* The processes without a rank are one more place. */
static size_t parts_at_most(const struct frame *frame)
{
    size_t parts = 0;
    for (uint32_t row = 0; row < frame->profile.layout.count; row++) {
        const uint32_t threads = frame->profile.figures[row].threads;
        parts += frame->by_thread ? threads
                                  : MIN(threads, profile_spreads(&frame->profile, row).ranks + 1);
    }
    return parts;
}

static void add_breakdown(const struct frame *frame)
{
    cell_table_expect(frame->table, parts_at_most(frame));
    struct tally tally;
    tally_init(&tally, &frame->profile.layout);
    put_array(frame->result, "places");
    for (guint first = 0, end; first < frame->scope->members->len; first = end) {
        end = scope_rank_end(frame->scope, first);
        (frame->by_thread ? add_threads : add_rank)(frame, &tally, first, end);
    }
    tally_clear(&tally);
}

static void fill_table(struct frame *frame, struct cell_table *table,
                       void (*add_rows)(const struct frame *frame))
{
    frame->table = table;
    frame->figures = figure_cells_create(table, frame->scope, frame->metrics);
    add_rows(frame);
    figure_cells_destroy(frame->figures);
    cell_table_describe(table, add_object(json_object_get(frame->result, "tables")));
}

static bool fill_tables(struct frame *frame, struct cell_table *totals, struct cell_table *parts,
                        struct error *err)
{
    const struct order_request order = {
        .sort = frame->is_tree ? "total" : "self", .top = NO_LIMIT, .depth = NO_LIMIT};
    uint32_t omitted;
    g_autoptr(GArray) rows = frame->rows = order_rows(&frame->profile, &order, &omitted, err);
    if (!rows)
        return false;
    g_autofree uint32_t *position = frame->position = g_new0(uint32_t, frame->profile.layout.count);
    for (guint i = 0; i < rows->len; i++)
        position[g_array_index(rows, uint32_t, i)] = i;
    put_array(frame->result, "tables");
    fill_table(frame, totals, add_totals);
    if (frame->by_rank || frame->by_thread)
        fill_table(frame, parts, add_breakdown);
    return true;
}

bool frame_fill(const struct job *job, const json_t *options, struct cell_table *totals,
                struct cell_table *parts, json_t *result, struct error *err)
{
    struct scope scope;
    struct frame frame = {&scope, .result = result};
    if (!option_flag(options, "tree", &frame.is_tree, err) ||
        !option_flag(options, "by_rank", &frame.by_rank, err) ||
        !option_flag(options, "by_thread", &frame.by_thread, err) ||
        !scope_select(&scope, job, options, true, err))
        return false;
    bool is_done = false;
    frame.metrics = derived_create(&scope, options, err);
    if (frame.metrics) {
        profile_init(&frame.profile, &scope, frame.is_tree, false);
        is_done = fill_tables(&frame, totals, parts, err);
        profile_clear(&frame.profile);
        metrics_destroy(frame.metrics);
    }
    scope_clear(&scope);
    return is_done;
}
