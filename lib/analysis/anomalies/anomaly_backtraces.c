/* The abnormal cells by the code in which they lost their time. A cell's score is shared out among
 * its call paths as that time is. */
#include "lib/analysis/anomalies/anomaly_backtraces.h"

#include "lib/analysis/anomalies/anomaly_cells.h"
#include "lib/anomaly/graph.h"
#include "lib/base/fields.h"
#include "lib/base/text.h"

struct gathering {
    const struct job *job;
    json_t *backtraces;
    json_t *by_key;
    bool is_bare;
    GHashTable *by_rank; /* its process, or NULL for one that has had several */
    struct callers *callers;
    uint64_t count;
};

/* A cell's hottest site is that of the whole rank, so it lies in a known path only if the program
 * has no regions. */
static bool is_bare(const struct definition_lists *lists)
{
    for (guint i = 0; i < lists->paths->len; i++) {
        const struct path *path = lists->paths->pdata[i];
        if (path->parent && call_role_of(path->region) == ROLE_WORK)
            return false;
    }
    return true;
}

static json_t *frame_of(const char *name, const char *kind, const struct site *site)
{
    json_t *frame = json_object();
    put(frame, "name", text_json(name));
    put_text(frame, "kind", kind);
    put_site(frame, site);
    return frame;
}

static void put_frames(const struct definition_lists *lists, struct backtrace_end end,
                       json_t *backtrace)
{
    json_t *frames = put_array(backtrace, "frames");
    for (const struct path *path = end.path == NO_INDEX ? NULL : lists->paths->pdata[end.path];
         path; path = path->parent)
        json_array_insert_new(
            frames, 0,
            frame_of(path->region->name, region_kind_name(path->region->kind), path->site));
    if (end.is_around)
        json_array_append_new(frames, frame_of("(code around the call)", "around", NULL));
    if (end.site != NO_INDEX)
        json_array_append_new(frames, frame_of(NULL, "sampled", lists->sites->pdata[end.site]));
}

static json_t *cells_of(struct gathering *self, struct backtrace_end end)
{
    const struct word key = format_word("%u %d %u", end.path, end.is_around, end.site);
    json_t *backtrace = json_object_get(self->by_key, key.text);
    if (!backtrace) {
        json_object_set(self->by_key, key.text, backtrace = add_object(self->backtraces));
        put_frames(&self->job->lists, end, backtrace);
        put(backtrace, "callers", callers_json(self->callers, end));
        put_array(backtrace, "cells");
    }
    return json_object_get(backtrace, "cells");
}

/* A cell, or a share of one. */
struct part {
    int32_t rank;
    double start_s, end_s;
    double score, weight, lost_s;
};

static struct part share_of(struct part part, double share)
{
    part.weight *= share;
    part.lost_s *= share;
    return part;
}

static void add_part(struct gathering *self, struct part part, struct backtrace_end end)
{
    json_t *row = add_object(cells_of(self, end));
    put_rank(row, "rank", part.rank);
    put_real(row, "start_s", part.start_s);
    put_real(row, "end_s", part.end_s);
    put_real(row, "score", round(part.score * 1e6) / 1e6);
    put_real(row, "weight", round(part.weight * 1e6) / 1e6);
    put_real(row, "lost_s", round(part.lost_s * 1e6) / 1e6);
    self->count++;
}

/* To the rank's calls of the MPI function `name` or, with NULL, to the code around all its calls.
 * False if it has none. */
static bool add_to_calls(struct gathering *self, struct part part, const char *name, uint32_t site)
{
    const struct process *process = g_hash_table_lookup(self->by_rank, GINT_TO_POINTER(part.rank));
    const int64_t time_ns = self->job->start_ns + llround((part.start_s + part.end_s) / 2 * 1e9);
    g_autoptr(GArray) neighbours = process ? anomaly_neighbours(process, time_ns, name) : NULL;
    for (guint i = 0; neighbours && i < neighbours->len; i++) {
        const struct neighbour *neighbour = &g_array_index(neighbours, struct neighbour, i);
        add_part(self, share_of(part, neighbour->share),
                 (struct backtrace_end){neighbour->path, !name, site});
    }
    return neighbours && neighbours->len;
}

/* Time in no region. A sample says little of a rank that lost its time asleep. */
static void add_between_calls(struct gathering *self, struct part part,
                              const struct score_cell *cell)
{
    const bool was_running = cell->cause == CAUSE_WORK || cell->cause == CAUSE_CPU;
    const uint32_t site = was_running && self->is_bare ? cell->site : NO_INDEX;
    if (callers_know_site(self->callers, site) || !add_to_calls(self, part, NULL, site))
        add_part(self, part, (struct backtrace_end){0, false, site});
}

static void add_cell(struct gathering *self, const struct score_column *column, int32_t rank,
                     const struct score_cell *cell)
{
    const struct part whole = {rank,
                               seconds_of(MAX(column->start_ns - self->job->start_ns, 0)),
                               seconds_of(MAX(column->end_ns - self->job->start_ns, 0)),
                               cell->score,
                               cell->score,
                               cell->lost_s > 0 ? cell->lost_s : NAN};
    const struct path_share *shares = cell->paths;
    double total_s = 0;
    for (size_t i = 0; i < CELL_PATHS && shares[i].path != NO_INDEX; i++)
        total_s += shares[i].seconds;
    for (size_t i = 0; i < CELL_PATHS && (i == 0 || shares[i].path != NO_INDEX); i++) {
        const double share = total_s > 0 ? shares[i].seconds / total_s : i == 0;
        if (share > 0 && shares[i].path == 0)
            add_between_calls(self, share_of(whole, share), cell);
        else if (share > 0)
            add_part(self, share_of(whole, share),
                     (struct backtrace_end){shares[i].path, false, NO_INDEX});
    }
}

static GHashTable *processes_by_rank(const struct job *job)
{
    GHashTable *by_rank = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) measured = job_measured(job);
    for (guint i = 0; i < measured->len; i++) {
        struct process *process = measured->pdata[i];
        void *rank = GINT_TO_POINTER(process->rank);
        g_hash_table_insert(by_rank, rank, g_hash_table_contains(by_rank, rank) ? NULL : process);
    }
    return by_rank;
}

static struct gathering begin(const struct job *job, json_t *result)
{
    return (struct gathering){job,
                              put_array(result, "backtraces"),
                              json_object(),
                              is_bare(&job->lists),
                              processes_by_rank(job),
                              callers_create(job),
                              0};
}

static bool finish(struct gathering *self, struct error *err)
{
    json_decref(self->by_key);
    g_hash_table_unref(self->by_rank);
    callers_destroy(self->callers);
    return result_fits(self->count, "choose fewer with --rank, --last or --threshold", err);
}

bool anomaly_backtraces_put(const struct job *job, struct score_sheet *sheet, int64_t since_ns,
                            json_t *result, struct error *err)
{
    const struct anomaly_log *log = sheet->log;
    struct gathering self = begin(job, result);
    for (guint i = 0; i < log->columns->len && self.count <= RESULT_ROWS_MAX; i++) {
        const struct score_column *column = score_column_at(log, i);
        if (column->end_ns <= since_ns)
            continue;
        score_sheet_read(sheet, column);
        for (guint row = 0; row < log->rows->len; row++)
            if (sheet->is_abnormal[row])
                add_cell(&self, column, score_sheet_rank(sheet, sheet->places[row]),
                         &sheet->cells[row]);
    }
    return finish(&self, err);
}

static struct part part_of(const json_t *cell)
{
    const double rank = number_at(cell, "rank");
    return (struct part){isnan(rank) ? NO_RANK : (int32_t)rank,
                         number_at(cell, "start_s"),
                         number_at(cell, "end_s"),
                         number_at(cell, "score"),
                         number_at(cell, "weight"),
                         number_at(cell, "lost_s")};
}

/* Cells that find no call stay where they are. */
static void place(struct gathering *self, json_t *backtrace)
{
    const json_t *frames = json_object_get(backtrace, "frames");
    const size_t depth = json_array_size(frames);
    const char *name = json_string_value(json_object_get(json_array_get(frames, 1), "name"));
    json_auto_t *cells = json_incref(json_object_get(backtrace, "cells"));
    json_t *left = put_array(backtrace, "cells");
    const bool is_call = depth == 2 && g_str_has_prefix(name, "MPI_");
    for (size_t i = 0; i < json_array_size(cells) && self->count <= RESULT_ROWS_MAX; i++)
        if (!(depth == 1 || is_call) ||
            !add_to_calls(self, part_of(json_array_get(cells, i)), name, NO_INDEX))
            json_array_append(left, json_array_get(cells, i));
    if (json_array_size(left))
        json_array_append(self->backtraces, backtrace);
}

bool anomaly_backtraces_place(const struct job *job, json_t *result, struct error *err)
{
    json_auto_t *traced = json_incref(json_object_get(result, "backtraces"));
    struct gathering self = begin(job, result);
    for (size_t i = 0; i < json_array_size(traced); i++)
        place(&self, json_array_get(traced, i));
    return finish(&self, err);
}
