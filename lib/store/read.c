/* From tables to the model. Every relation that the model promises is checked here, so that no
 * analysis has to wonder where a job came from. */
#include "lib/model/history.h"
#include "lib/model/hosts.h"
#include "lib/store/anomalies.h"
#include "lib/store/files.h"
#include "lib/store/journal.h"
#include "lib/store/schema.h"
#include "lib/store/screening.h"
#include "lib/store/store.h"

/* No clock is this coarse, and below it any number of ticks is a finite time. */
#define SECONDS_PER_TICK_MAX 1e10

static bool is_index(int64_t index, uint32_t length)
{
    return index >= 0 && index < length;
}

static struct process *owning_process(struct cursor *cursor)
{
    const GPtrArray *processes = cursor->job->processes;
    if (!cursor_require(cursor, is_index(cursor->keys[0], processes->len), "process"))
        return NULL;
    return processes->pdata[cursor->keys[0]];
}

static struct thread *owning_thread(struct cursor *cursor)
{
    const struct process *process = owning_process(cursor);
    if (!process ||
        !cursor_require(cursor, is_index(cursor->keys[1], process->threads->len), "thread"))
        return NULL;
    return process->threads->pdata[cursor->keys[1]];
}

/* Whether the key at `position` is `id`, so that no row before this one is missing or doubled. */
static bool has_id(struct cursor *cursor, int position, uint32_t id)
{
    return cursor_require(cursor, cursor->keys[position] == id, cursor->table->keys[position]);
}

/* Decode into `record`, and add that to a list which the key at `position` indexes. */
static bool append(struct cursor *cursor, int position, GArray *list, void *record)
{
    if (!has_id(cursor, position, list->len) || !cursor_get(cursor, record))
        return false;
    g_array_append_vals(list, record, 1);
    return true;
}

static bool read_job(struct cursor *cursor)
{
    return cursor_require(cursor, cursor->row == 1, "id") && cursor_get(cursor, cursor->job);
}

static bool read_job_setting(struct cursor *cursor)
{
    return append(cursor, 0, cursor->job->settings, &(struct metadatum){0});
}

static bool read_job_warning(struct cursor *cursor)
{
    char *text;
    if (!cursor_get(cursor, &text))
        return false;
    g_ptr_array_add(cursor->job->warnings, text);
    return true;
}

static bool read_host(struct cursor *cursor)
{
    struct host host = {0};
    if (!cursor_get(cursor, &host))
        return false;
    *job_edit_host(cursor->job, host.name) = host;
    return true;
}

static bool read_region(struct cursor *cursor)
{
    struct region region;
    return cursor_get(cursor, &region) &&
           has_id(cursor, 0,
                  definitions_region(cursor->job->definitions, region.kind, region.name)->id);
}

static bool read_metric(struct cursor *cursor)
{
    struct metric metric;
    return cursor_get(cursor, &metric) &&
           has_id(cursor, 0, definitions_metric(cursor->job->definitions, metric.name)->id);
}

static bool read_passage(struct cursor *cursor)
{
    struct passage passage;
    return cursor_get(cursor, &passage) &&
           has_id(cursor, 0, definitions_passage(cursor->job->definitions, passage.text)->id);
}

static bool read_site(struct cursor *cursor)
{
    struct site site = {0};
    return cursor_get(cursor, &site) &&
           has_id(cursor, 0, definitions_site(cursor->job->definitions, &site)->id);
}

static bool read_path(struct cursor *cursor)
{
    struct path path;
    if (!cursor_get(cursor, &path))
        return false;
    if (cursor->keys[0] == 0)
        return cursor_require(cursor, !path.parent && path.region->id == 0 && !path.site, "root");
    return cursor_require(cursor, path.parent != NULL, "parent") &&
           has_id(
               cursor, 0,
               definitions_path(cursor->job->definitions, path.parent, path.region, path.site)->id);
}

static bool read_origin(struct cursor *cursor)
{
    struct origin origin;
    return cursor_get(cursor, &origin) &&
           has_id(cursor, 0, definitions_origin(cursor->job->definitions, &origin)->id);
}

static bool read_listing(struct cursor *cursor)
{
    struct listing listing = {0};
    return cursor_get(cursor, &listing) &&
           cursor_require(cursor, listing.first_line && listing.first_line < WIRE_LINE_MAX,
                          "first_line") &&
           cursor_require(cursor, listing.line_count < WIRE_LINE_MAX, "line_count") &&
           has_id(cursor, 0, definitions_listing(cursor->job->definitions, &listing)->id);
}

static bool read_line_switch(struct cursor *cursor)
{
    return append(cursor, 0, cursor->job->line_switches, &(struct line_switch){0});
}

static bool read_trace_switch(struct cursor *cursor)
{
    return append(cursor, 0, cursor->job->trace_switches, &(struct trace_switch){0});
}

static bool read_filter(struct cursor *cursor)
{
    struct job_filter filter = {0};
    return cursor_get(cursor, &filter) && has_id(cursor, 0, job_add_filter(cursor->job, filter));
}

static bool names_filter(struct cursor *cursor, uint32_t index, const char *column)
{
    return cursor_require(cursor, index == NO_INDEX || index < cursor->job->filters->len, column);
}

static bool read_process(struct cursor *cursor)
{
    struct process *process = process_create(0);
    return has_id(cursor, 0, job_add_process(cursor->job, process)) &&
           cursor_get(cursor, process) &&
           cursor_require(cursor, process->seconds_per_tick <= SECONDS_PER_TICK_MAX,
                          "seconds_per_tick") &&
           cursor_require(cursor, process->latest_ns <= TIME_MAX_NS, "latest_ns") &&
           cursor_require(cursor, process->start_ns <= process->latest_ns, "start_ns") &&
           cursor_require(cursor, process->rank < INT32_MAX, "rank") &&
           cursor_require(cursor, process->slice_ns <= SLICE_MAX_NS, "slice_ns") &&
           names_filter(cursor, process->first_filter, "first_filter");
}

static bool read_filter_term(struct cursor *cursor)
{
    const struct process *process = owning_process(cursor);
    struct filter_term term = {0};
    return process && append(cursor, 1, process->filter_terms, &term) &&
           names_filter(cursor, term.filter, "filter");
}

static bool read_hits(struct cursor *cursor)
{
    struct process *process = owning_process(cursor);
    struct rule_hits hits = {0};
    if (!process || !cursor_get(cursor, &hits))
        return false;
    *process_hits(process, hits.rule) = hits;
    return true;
}

static bool read_filtered(struct cursor *cursor)
{
    struct process *process = owning_process(cursor);
    struct filtered_name name = {0};
    if (!process || !cursor_get(cursor, &name))
        return false;
    *process_filtered(process, name.index) = name;
    return true;
}

static bool read_line(struct cursor *cursor)
{
    struct process *process = owning_process(cursor);
    const GPtrArray *listings = cursor->job->lists.listings;
    struct line_total total = {0};
    if (!process || !cursor_get(cursor, &total) ||
        !cursor_require(cursor, total.listing < listings->len, "listing"))
        return false;
    const struct listing *listing = listings->pdata[total.listing];
    *process_line(process, total.listing, total.line) = total;
    return cursor_require(
        cursor,
        !total.line || listing_has_line(listing->first_line, listing->line_count, total.line),
        "line");
}

static bool read_counter(struct cursor *cursor)
{
    const struct process *process = owning_process(cursor);
    return process && append(cursor, 1, process->counters, &(struct counter){0});
}

static bool read_metadatum(struct cursor *cursor)
{
    const struct process *process = owning_process(cursor);
    return process && append(cursor, 1, process->metadata, &(struct metadatum){0});
}

static bool read_warning(struct cursor *cursor)
{
    const struct process *process = owning_process(cursor);
    return process && append(cursor, 1, process->warnings, &(struct warning){0});
}

static bool read_slice(struct cursor *cursor)
{
    const struct process *process = owning_process(cursor);
    struct slice slice = {0};
    if (!process || !cursor_get(cursor, &slice))
        return false;
    GArray *slices = process->slices;
    bool joins = slices->len == 0 ||
                 g_array_index(slices, struct slice, slices->len - 1).end_ns == slice.start_ns;
    g_array_append_val(slices, slice);
    return cursor_require(cursor, joins, "start_ns") &&
           cursor_require(cursor, slice.end_ns >= slice.start_ns, "end_ns");
}

static bool read_thread(struct cursor *cursor)
{
    struct process *process = owning_process(cursor);
    return process && has_id(cursor, 1, process->threads->len) &&
           cursor_get(cursor, process_add_thread(process));
}

static bool read_node(struct cursor *cursor)
{
    const struct thread *thread = owning_thread(cursor);
    struct node node = {.first_value = NO_INDEX};
    if (!thread || !append(cursor, 2, thread->nodes, &node))
        return false;
    uint32_t index = thread->nodes->len - 1;
    if (!cursor_require(cursor, index == 0 ? node.parent == NO_INDEX : node.parent < index,
                        "parent"))
        return false;
    const struct path *parent_path = index == 0 ? NULL : thread_node(thread, node.parent)->path;
    return cursor_require(cursor, node.path->parent == parent_path, "path");
}

static bool read_value(struct cursor *cursor)
{
    struct thread *thread = owning_thread(cursor);
    struct value value;
    if (!thread || !has_id(cursor, 2, thread->values->len) || !cursor_get(cursor, &value) ||
        !cursor_require(cursor, is_index(cursor->keys[3], thread->nodes->len), "node"))
        return false;
    struct value *added = thread_value(thread, (uint32_t)cursor->keys[3], value.metric);
    value.next = added->next;
    *added = value;
    return cursor_require(cursor, thread->values->len > cursor->keys[2], "metric");
}

static bool read_pair(struct cursor *cursor)
{
    const struct thread *thread = owning_thread(cursor);
    struct pair pair = {0};
    if (!thread || !cursor_get(cursor, &pair))
        return false;
    GArray *pairs = thread->pairs;
    bool ascends =
        pairs->len == 0 || g_array_index(pairs, struct pair, pairs->len - 1).peer < pair.peer;
    g_array_append_val(pairs, pair);
    return cursor_require(cursor, ascends, "peer");
}

static bool read_spot(struct cursor *cursor)
{
    const struct thread *thread = owning_thread(cursor);
    struct spot spot = {0};
    return thread && append(cursor, 2, thread->spots, &spot) &&
           cursor_require(cursor, spot.node < thread->nodes->len, "node") &&
           cursor_require(cursor,
                          spot.caller == NO_INDEX ||
                              (spot.caller < thread->spots->len - 1 &&
                               thread_spot(thread, spot.caller)->node == spot.node),
                          "caller");
}

static bool read_frame(struct cursor *cursor)
{
    const struct thread *thread = owning_thread(cursor);
    if (!thread)
        return false;
    GArray *stack = thread->stack;
    uint32_t caller = stack->len ? g_array_index(stack, uint32_t, stack->len - 1) : NO_INDEX;
    uint32_t node = NO_INDEX;
    return append(cursor, 2, stack, &node) &&
           cursor_require(cursor,
                          node < thread->nodes->len && thread_node(thread, node)->parent == caller,
                          "node");
}

static bool read_wait(struct cursor *cursor)
{
    const struct thread *thread = owning_thread(cursor);
    struct wait wait = {0};
    return thread && append(cursor, 2, thread->waits, &wait) &&
           cursor_require(cursor, wait.peer >= WIRE_NONE, "peer") &&
           cursor_require(cursor, wait.tag >= WIRE_NONE, "tag") &&
           cursor_require(cursor, thread->waits->len <= thread->wait_total, "id");
}

/* In the order of enum table_id, each table refers only to those before it. */
static const row_reader readers[TABLE_COUNT] = {
    [TABLE_JOB] = read_job,
    [TABLE_JOB_SETTING] = read_job_setting,
    [TABLE_JOB_WARNING] = read_job_warning,
    [TABLE_HOST] = read_host,
    [TABLE_REGION] = read_region,
    [TABLE_METRIC] = read_metric,
    [TABLE_SITE] = read_site,
    [TABLE_PATH] = read_path,
    [TABLE_ORIGIN] = read_origin,
    [TABLE_LISTING] = read_listing,
    [TABLE_PASSAGE] = read_passage,
    [TABLE_LINE_SWITCH] = read_line_switch,
    [TABLE_TRACE_SWITCH] = read_trace_switch,
    [TABLE_FILTER] = read_filter,
    [TABLE_PROCESS] = read_process,
    [TABLE_FILTER_TERM] = read_filter_term,
    [TABLE_HITS] = read_hits,
    [TABLE_FILTERED] = read_filtered,
    [TABLE_LINE] = read_line,
    [TABLE_COUNTER] = read_counter,
    [TABLE_METADATUM] = read_metadatum,
    [TABLE_WARNING] = read_warning,
    [TABLE_SLICE] = read_slice,
    [TABLE_THREAD] = read_thread,
    [TABLE_NODE] = read_node,
    [TABLE_VALUE] = read_value,
    [TABLE_PAIR] = read_pair,
    [TABLE_SPOT] = read_spot,
    [TABLE_FRAME] = read_frame,
    [TABLE_WAIT] = read_wait,
    [TABLE_SCORING] = read_scoring,
    [TABLE_SCORED_RANK] = read_scored_rank,
    [TABLE_ANOMALY] = read_anomaly,
    [TABLE_ANOMALY_RANK] = read_anomaly_rank,
    [TABLE_SCORE_COLUMN] = read_score_column,
};

static struct job *read_tables(sqlite3 *db, struct error *err)
{
    struct job *job = job_create();
    for (int table = 0; table < TABLE_COUNT; table++) {
        if (readers[table] && !cursor_scan(db, (enum table_id)table, job, readers[table], err)) {
            job_destroy(job);
            return NULL;
        }
    }
    return job;
}

/* The file may not be ours to change, so it is migrated and its journal replayed in memory. */
static struct job *read_copy(sqlite3 *db, struct error *err)
{
    g_autoptr(GBytes) image = database_bytes(db, err);
    g_autoptr(sqlite3) migrated = image ? store_image_open(image, err) : NULL;
    if (!migrated)
        return NULL;
    sqlite3_db_config(migrated, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_drop_modules(migrated, NULL);
    return journal_replay(migrated, err) ? read_tables(migrated, err) : NULL;
}

static struct job *read_any_version(sqlite3 *db, struct error *err)
{
    int version;
    int64_t jobs = 0;
    if (!schema_version(db, &version, err) ||
        (version > 0 && !database_integer(db, "SELECT count(*) FROM job", &jobs, err)))
        return NULL;
    if (jobs == 0) {
        error_set(err, ERROR_INVALID,
                  "it holds no job; if it is a copy, copy the whole directory, with any " STORE_FILE
                  "-wal in it");
        return NULL;
    }
    bool needs_copy = version < schema_latest();
    if (!needs_copy && !journal_exists(db, &needs_copy, err))
        return NULL;
    return needs_copy ? read_copy(db, err) : read_tables(db, err);
}

struct job *store_read_database(sqlite3 *db, struct error *err)
{
    /* One transaction, so that all tables are those of the same write. */
    if (!database_exec(db, "SAVEPOINT reading", err))
        return NULL;
    /* A view in place of a table could run for ever. */
    int had_views = 0;
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_VIEW, -1, &had_views);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    struct job *job = read_any_version(db, err);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_VIEW, had_views, NULL);
    database_exec(db, "RELEASE reading", NULL);
    return job;
}

struct job *store_read(const char *dir, struct error *err)
{
    g_autofree char *path = files_find(dir, err);
    if (!path)
        return NULL;
    struct error cause;
    struct reading reading;
    struct job *job = NULL;
    if (files_begin_reading(&reading, path, &cause) && screening_admits(reading.db, &cause))
        job = store_read_database(reading.db, &cause);
    files_end_reading(&reading);
    if (!job)
        error_set(err, cause.code, "cannot read %s: %s", path, cause.message);
    return job;
}
