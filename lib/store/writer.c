#include "lib/store/writer.h"

#include "lib/base/text.h"
#include "lib/model/history.h"
#include "lib/model/hosts.h"
#include "lib/model/job_filters.h"
#include "lib/store/anomalies.h"
#include "lib/store/journal.h"
#include "lib/store/lineage.h"
#include "lib/store/rows.h"

/* How much of the job the last successful write stored. */
struct progress {
    bool started;
    uint64_t revision;         /* of the last checkpoint */
    uint64_t journal_revision; /* the same, or that of a later write to the journal */
    uint32_t regions;
    uint32_t metrics;
    uint32_t sites;
    uint32_t paths;
    uint32_t origins;
    uint32_t filters;
    uint32_t listings;
    uint32_t passages;
    uint32_t line_switches;
    uint32_t trace_switches;
    struct stored_anomalies anomalies;
};

struct writer {
    sqlite3 *db;
    struct rows *rows;
    struct progress stored;
};

struct writer *writer_create(sqlite3 *db)
{
    struct writer *writer = g_new0(struct writer, 1);
    writer->db = db;
    writer->rows = rows_create(db);
    return writer;
}

void writer_destroy(struct writer *writer)
{
    rows_destroy(writer->rows);
    g_free(writer);
}

static bool is_new(const struct writer *writer, uint64_t revision)
{
    return !writer->stored.started || revision > writer->stored.revision;
}

/* Replace a short list whose keys are the first `depth` of `owner`, and then its index. */
static void replace_list(struct writer *writer, enum table_id table, const int64_t *owner,
                         int depth, GArray *list)
{
    int64_t keys[TABLE_KEYS_MAX];
    memcpy(keys, owner, sizeof keys);
    size_t size = g_array_get_element_size(list);
    rows_delete_stale(writer->rows, table, keys);
    for (uint32_t index = 0; index < list->len; index++) {
        keys[depth] = index;
        rows_put(writer->rows, table, keys, list->data + index * size);
    }
}

static void append_definitions(struct writer *writer, enum table_id table, const GPtrArray *list,
                               uint32_t first)
{
    for (uint32_t id = first; id < list->len; id++)
        rows_put(writer->rows, table, KEYS(id), list->pdata[id]);
}

static void append_paths(struct writer *writer, const struct definition_lists *lists)
{
    if (writer->stored.paths == lists->paths->len)
        return;
    g_autofree struct lineage *lineage = lineage_of_paths(lists);
    for (uint32_t id = writer->stored.paths; id < lists->paths->len; id++)
        rows_put(writer->rows, TABLE_PATH,
                 KEYS(id, lineage[id].depth, lineage[id].outermost, lineage[id].merged),
                 lists->paths->pdata[id]);
}

static void append_filter(struct writer *writer, const struct job *job, uint32_t id)
{
    rows_put(writer->rows, TABLE_FILTER, KEYS(id), job_filter_at(job, id));
    struct filter *filter = job_parse_filter(job, id);
    for (uint32_t index = 0; filter && index < filter->rule_count; index++) {
        const struct filter_rule *rule = &filter->rules[index];
        g_autofree char *text = text_valid(rule->text, strlen(rule->text));
        rows_put(writer->rows, TABLE_FILTER_RULE, KEYS(id, index),
                 &(struct rule_row){rule->line, filter_action_text(rule->action), text});
    }
    g_clear_pointer(&filter, filter_destroy);
}

struct children {
    uint64_t ticks;
    bool estimated;
    bool changed; /* so the parent's exclusive time has, too */
};

static struct children *sum_children(const struct writer *writer, const struct thread *thread)
{
    struct children *children = g_new0(struct children, thread->nodes->len);
    for (uint32_t index = 1; index < thread->nodes->len; index++) {
        const struct node *node = thread_node(thread, index);
        children[node->parent].ticks += node_ticks(node);
        children[node->parent].estimated |= node_blurs_parent(node);
        children[node->parent].changed |= is_new(writer, node->revision);
    }
    return children;
}

static void write_nodes(struct writer *writer, uint32_t process_id, uint32_t thread_id,
                        const struct thread *thread)
{
    g_autofree struct children *children = sum_children(writer, thread);
    for (uint32_t id = 0; id < thread->nodes->len; id++) {
        const struct node *node = thread_node(thread, id);
        if (!is_new(writer, node->revision) && !children[id].changed)
            continue;
        uint64_t exclusive = node->flags & NODE_STATED
                                 ? node->own_ticks
                                 : node_ticks(node) - MIN(node_ticks(node), children[id].ticks);
        rows_put(writer->rows, TABLE_NODE,
                 KEYS(process_id, thread_id, id, (int64_t)exclusive, children[id].estimated), node);
        for (uint32_t index = node->first_value; index != NO_INDEX;) {
            const struct value *value = &g_array_index(thread->values, struct value, index);
            rows_put(writer->rows, TABLE_VALUE, KEYS(process_id, thread_id, index, id), value);
            index = value->next;
        }
    }
}

static void write_thread(struct writer *writer, uint32_t process_id, uint32_t id,
                         const struct thread *thread)
{
    const int64_t *keys = KEYS(process_id, id);
    if (is_new(writer, thread->revision)) {
        rows_put(writer->rows, TABLE_THREAD, keys, thread);
        replace_list(writer, TABLE_FRAME, keys, 2, thread->stack);
        replace_list(writer, TABLE_WAIT, keys, 2, thread->waits);
    }
    write_nodes(writer, process_id, id, thread);
    for (uint32_t index = 0; index < thread->pairs->len; index++) {
        const struct pair *pair = &g_array_index(thread->pairs, struct pair, index);
        if (is_new(writer, pair->revision))
            rows_put(writer->rows, TABLE_PAIR, keys, pair);
    }
    for (uint32_t index = 0; index < thread->spots->len; index++)
        if (is_new(writer, thread_spot(thread, index)->revision))
            rows_put(writer->rows, TABLE_SPOT, KEYS(process_id, id, index),
                     thread_spot(thread, index));
}

static const struct slice *slice_at(const GArray *slices, uint32_t index)
{
    return &g_array_index(slices, struct slice, index);
}

/* Replace the stored span of the new slices that follow on from `first`, and return the index after
 * it. A slice may have no length, so those that start on either edge are written again too. */
static uint32_t replace_span(struct writer *writer, uint32_t process_id, const GArray *slices,
                             uint32_t first)
{
    int64_t start_ns = slice_at(slices, first)->start_ns, end_ns = start_ns;
    uint32_t end = first;
    while (first > 0 && slice_at(slices, first - 1)->start_ns == start_ns)
        first--;
    for (; end < slices->len && slice_at(slices, end)->start_ns <= end_ns; end++)
        if (is_new(writer, slice_at(slices, end)->revision))
            end_ns = MAX(end_ns, slice_at(slices, end)->end_ns);
    rows_delete_stale(writer->rows, TABLE_SLICE, KEYS(process_id, start_ns, end_ns));
    for (uint32_t index = first; index < end; index++)
        rows_put(writer->rows, TABLE_SLICE, KEYS(process_id), slice_at(slices, index));
    return end;
}

static void write_slices(struct writer *writer, uint32_t process_id, const GArray *slices)
{
    for (uint32_t index = 0; index < slices->len;)
        index = is_new(writer, slice_at(slices, index)->revision)
                    ? replace_span(writer, process_id, slices, index)
                    : index + 1;
}

static void write_filtering(struct writer *writer, uint32_t id, const struct process *process)
{
    if (process->filter_terms->len)
        replace_list(writer, TABLE_FILTER_TERM, KEYS(id), 1, process->filter_terms);
    if (is_new(writer, process->hits_revision))
        replace_list(writer, TABLE_HITS, KEYS(id), 1, process->hits);
    for (uint32_t index = 0; index < process->filtered->len; index++) {
        const struct filtered_name *name =
            &g_array_index(process->filtered, struct filtered_name, index);
        if (is_new(writer, name->revision))
            rows_put(writer->rows, TABLE_FILTERED, KEYS(id), name);
    }
}

static void write_lines(struct writer *writer, uint32_t id, const GArray *lines)
{
    for (uint32_t index = 0; index < lines->len; index++) {
        const struct line_total *total = &g_array_index(lines, struct line_total, index);
        if (is_new(writer, total->revision))
            rows_put(writer->rows, TABLE_LINE, KEYS(id), total);
    }
}

static void write_process(struct writer *writer, uint32_t id, const struct process *process)
{
    rows_put(writer->rows, TABLE_PROCESS, KEYS(id, process_has_events(process)), process);
    replace_list(writer, TABLE_COUNTER, KEYS(id), 1, process->counters);
    replace_list(writer, TABLE_METADATUM, KEYS(id), 1, process->metadata);
    replace_list(writer, TABLE_WARNING, KEYS(id), 1, process->warnings);
    write_filtering(writer, id, process);
    write_lines(writer, id, process->lines);
    for (uint32_t index = 0; index < process->threads->len; index++)
        write_thread(writer, id, index, process->threads->pdata[index]);
}

static void write_job(struct writer *writer, const struct job *job, int64_t saved_ns)
{
    struct job stamped = *job;
    stamped.saved_ns = saved_ns;
    rows_delete_stale(writer->rows, TABLE_JOB, KEYS(0));
    rows_put(writer->rows, TABLE_JOB, KEYS(0), &stamped);
    replace_list(writer, TABLE_JOB_SETTING, KEYS(0), 0, job->settings);
    rows_delete_stale(writer->rows, TABLE_JOB_WARNING, KEYS(0));
    for (uint32_t index = 0; index < job->warnings->len; index++)
        rows_put(writer->rows, TABLE_JOB_WARNING, KEYS(index), &job->warnings->pdata[index]);
    for (uint32_t index = 0; index < job->hosts->len; index++)
        if (is_new(writer, job_host_at(job, index)->revision))
            rows_put(writer->rows, TABLE_HOST, KEYS(0), job_host_at(job, index));

    append_definitions(writer, TABLE_REGION, job->lists.regions, writer->stored.regions);
    append_definitions(writer, TABLE_METRIC, job->lists.metrics, writer->stored.metrics);
    append_definitions(writer, TABLE_SITE, job->lists.sites, writer->stored.sites);
    append_paths(writer, &job->lists);
    append_definitions(writer, TABLE_ORIGIN, job->lists.origins, writer->stored.origins);
    for (uint32_t id = writer->stored.filters; id < job->filters->len; id++)
        append_filter(writer, job, id);
    append_definitions(writer, TABLE_LISTING, job->lists.listings, writer->stored.listings);
    append_definitions(writer, TABLE_PASSAGE, job->lists.passages, writer->stored.passages);
    for (uint32_t id = writer->stored.line_switches; id < job->line_switches->len; id++)
        rows_put(writer->rows, TABLE_LINE_SWITCH, KEYS(id), job_line_switch_at(job, id));
    for (uint32_t id = writer->stored.trace_switches; id < job->trace_switches->len; id++)
        rows_put(writer->rows, TABLE_TRACE_SWITCH, KEYS(id), job_trace_switch_at(job, id));

    anomalies_write(writer->rows, job->anomalies, writer->stored.anomalies);
}

static bool write_processes(struct writer *writer, const struct job *job, struct error *err)
{
    if (!journal_clear(writer->db, err))
        return false;
    for (uint32_t index = 0; index < job->processes->len; index++) {
        const struct process *process = job->processes->pdata[index];
        if (!is_new(writer, process->revision))
            continue;
        write_process(writer, index, process);
        write_slices(writer, index, process->slices);
    }
    return true;
}

/* Older ones that have been merged meanwhile can wait for the checkpoint. */
static void write_latest_slices(struct writer *writer, uint32_t process_id, const GArray *slices)
{
    uint32_t first = slices->len;
    while (first > 0 && slice_at(slices, first - 1)->revision > writer->stored.journal_revision)
        first--;
    if (first < slices->len)
        replace_span(writer, process_id, slices, first);
}

static bool journal_processes(struct writer *writer, const struct job *job, struct error *err)
{
    struct journal_write write;
    journal_begin(&write, writer->db, err);
    for (uint32_t index = 0; index < job->processes->len; index++) {
        const struct process *process = job->processes->pdata[index];
        if (!is_new(writer, process->revision))
            continue;
        rows_pack_into(writer->rows, &write.totals);
        write_process(writer, index, process);
        rows_pack_into(writer->rows, &write.slices);
        write_latest_slices(writer, index, process->slices);
        journal_spill(&write);
    }
    rows_pack_into(writer->rows, NULL);
    return journal_finish(&write);
}

static bool holds_no_other_job(sqlite3 *db, const struct job *job, struct error *err)
{
    g_autoptr(sqlite3_stmt) query = NULL;
    if (sqlite3_prepare_v2(db, "SELECT id FROM job WHERE token <> ?", -1, &query, NULL))
        return database_failed(db, err);
    sqlite3_bind_text(query, 1, job->token, -1, SQLITE_STATIC);
    int result = sqlite3_step(query);
    if (result == SQLITE_ROW)
        return error_set(err, ERROR_INVALID,
                         "it holds the results of another job; choose a new or empty directory");
    return result == SQLITE_DONE || database_failed(db, err);
}

/* Sites stay, for the sake of their names. */
static void clear(struct writer *writer, const struct job *job)
{
    for (int table = 0; table < TABLE_COUNT; table++)
        if (table != TABLE_SITE)
            rows_delete_all(writer->rows, (enum table_id)table);
    rows_delete_stale(writer->rows, TABLE_SITE, KEYS(job->lists.sites->len));
}

static bool write_rows(struct writer *writer, const struct job *job, int64_t saved_ns,
                       bool is_whole, struct error *err)
{
    if (!writer->stored.started) {
        int64_t jobs;
        if (!database_integer(writer->db, "SELECT count(*) FROM job", &jobs, err) ||
            (jobs && !holds_no_other_job(writer->db, job, err)))
            return false;
        if (jobs)
            clear(writer, job);
    }
    write_job(writer, job, saved_ns);
    const bool has_processes = (is_whole ? write_processes : journal_processes)(writer, job, err);
    return rows_check(writer->rows, err) && has_processes;
}

bool writer_write(struct writer *writer, const struct job *job, int64_t saved_ns,
                  enum store_depth depth, struct error *err)
{
    const bool is_whole = depth == STORE_CHECKPOINT || !writer->stored.started;
    if (!database_exec(writer->db, "BEGIN IMMEDIATE", err) ||
        !database_finish(writer->db, write_rows(writer, job, saved_ns, is_whole, err), err))
        return false;
    writer->stored = (struct progress){
        .started = true,
        .revision = is_whole ? job->revision : writer->stored.revision,
        .journal_revision = job->revision,
        .regions = job->lists.regions->len,
        .metrics = job->lists.metrics->len,
        .sites = job->lists.sites->len,
        .paths = job->lists.paths->len,
        .origins = job->lists.origins->len,
        .filters = job->filters->len,
        .listings = job->lists.listings->len,
        .passages = job->lists.passages->len,
        .line_switches = job->line_switches->len,
        .trace_switches = job->trace_switches->len,
        .anomalies = anomalies_stored(job->anomalies),
    };
    return true;
}
