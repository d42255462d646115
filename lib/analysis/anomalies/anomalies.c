/* The events that scoring has found, at its threshold or another. */
#include "lib/analysis/anomalies/anomaly_cells.h"
#include "lib/analysis/core/options.h"
#include "lib/analysis/core/rank_list.h"
#include "lib/analysis/core/result.h"
#include "lib/analysis/core/table.h"
#include "lib/anomaly/events.h"
#include "lib/anomaly/periodic.h"
#include "lib/base/compare.h"
#include "lib/base/text.h"

#define SLICES_TO_JUDGE 10
#define SAMPLED_COLUMNS 32
#define SIZE_MAX_KNOWN 100 /* past it the rank has made no progress to compare with */

struct listing_of_events {
    const struct scope *scope;
    const struct anomaly_log *log;
    GHashTable *ranks; /* of the scope */
    int64_t since_ns;
    const int64_t *periods_ns; /* by event */
    bool wants_periodic;
};

static int32_t rank_of(const struct listing_of_events *self, const struct anomaly *event,
                       guint index)
{
    const uint32_t row = g_array_index(event->rows, uint32_t, index);
    return self->scope->has_real_ranks ? anomaly_row_at(self->log, row)->rank : 0;
}

static bool is_wanted(const struct listing_of_events *self, const struct anomaly *event)
{
    for (guint i = 0; event->end_ns >= self->since_ns && i < event->rows->len; i++)
        if (g_hash_table_contains(self->ranks, GINT_TO_POINTER(rank_of(self, event, i))))
            return true;
    return false;
}

static void put_ranks(const struct listing_of_events *self, const struct anomaly *event,
                      json_t *row)
{
    g_autofree int32_t *ranks = g_new(int32_t, event->rows->len);
    for (guint i = 0; i < event->rows->len; i++)
        ranks[i] = rank_of(self, event, i);
    qsort(ranks, event->rows->len, sizeof *ranks, compare_uint32);
    g_autoptr(GArray) set = rank_set_create();
    for (guint i = 0; i < event->rows->len; i++)
        rank_set_add(set, ranks[i]);
    rank_set_put(set, row);
    put_rank(row, "worst_rank", rank_of(self, event, 0));
}

static void put_hosts(const struct anomaly_log *log, const struct anomaly *event, json_t *row)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    json_t *hosts = json_array();
    for (guint i = 0; i < event->rows->len; i++) {
        const char *host = anomaly_row_at(log, g_array_index(event->rows, uint32_t, i))->host;
        if (*host && g_hash_table_add(seen, (void *)host))
            json_array_append_new(hosts, text_json(host));
    }
    put(row, "host", json_array_size(hosts) == 1 ? json_incref(json_array_get(hosts, 0)) : NULL);
    put(row, "hosts", hosts);
}

static void put_path(const struct job *job, uint32_t id, json_t *row)
{
    const struct path *last = id == NO_INDEX ? NULL : job->lists.paths->pdata[id];
    json_t *names = put_array(row, "path");
    for (const struct path *path = last; path && (path->parent || path == last);
         path = path->parent)
        json_array_insert_new(names, 0, text_json(path->region->name));
    put_site(row, last ? last->site : NULL);
}

/* Where samples found the worst rank, in slices spread over the event. */
static void put_samples(const struct listing_of_events *self, const struct anomaly *event,
                        json_t *row)
{
    const struct anomaly_log *log = self->log;
    const struct definition_lists *lists = &self->scope->job->lists;
    json_t *samples = put_array(row, "samples");
    g_autofree struct score_cell *cells = g_new(struct score_cell, log->rows->len);
    int64_t next_ns = event->start_ns;
    for (guint i = 0; lists->sites->len && i < log->columns->len; i++) {
        const struct score_column *column = score_column_at(log, i);
        if (column->end_ns <= next_ns || column->start_ns >= event->end_ns)
            continue;
        next_ns = column->start_ns + (event->end_ns - event->start_ns) / SAMPLED_COLUMNS;
        scores_unpack(log, column, lists, cells);
        const uint32_t site = cells[g_array_index(event->rows, uint32_t, 0)].site;
        if (site != NO_INDEX)
            put_site(add_object(samples), lists->sites->pdata[site]);
    }
}

static double instant_s(const struct job *job, int64_t time_ns)
{
    return seconds_of(MAX(time_ns, job->start_ns) - job->start_ns);
}

static void put_event(const struct listing_of_events *self, const struct anomaly *event,
                      json_t *row)
{
    const struct job *job = self->scope->job;
    const bool is_open = event->is_open && job->state == JOB_RUNNING;
    put_ranks(self, event, row);
    put_hosts(self->log, event, row);
    put_real(row, "start_s", instant_s(job, event->start_ns));
    put_real(row, "end_s", instant_s(job, event->end_ns));
    put_real(row, "detected_s", scope_instant_s(self->scope, event->detected_ns));
    put_text(row, "state", event->is_lasting ? "lasting" : is_open ? "open" : "ended");
    put_real(row, "score", round(event->score * 100) / 100);
    const double size = event->lost_s / event->usual_s;
    put_real(row, "size",
             event->lost_s > 0 && size < SIZE_MAX_KNOWN ? round(size * 1e3) / 1e3 : NAN);
    put_real(row, "lost_s", event->lost_s > 0 ? round(event->lost_s * 1e6) / 1e6 : NAN);
    const int64_t period_ns = self->periods_ns[event - anomaly_at(self->log, 0)];
    put_real(row, "period_s", period_ns ? seconds_of(period_ns) : NAN);
    put_count(row, "waiting_ranks", event->waiting);
    put_text(row, "cause", event->cause == CAUSE_UNKNOWN ? NULL : anomaly_cause_name(event->cause));
    put_path(job, event->path, row);
    put_samples(self, event, row);
}

static int compare_losses(const void *a, const void *b)
{
    return COMPARE((*(const struct anomaly *const *)b)->lost_s,
                   (*(const struct anomaly *const *)a)->lost_s);
}

static int compare_places(const void *a, const void *b)
{
    return COMPARE(*(const struct anomaly *const *)a, *(const struct anomaly *const *)b);
}

static void put_events(const struct listing_of_events *self, uint32_t top, json_t *result)
{
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    uint64_t periodic = 0;
    for (guint i = 0; i < self->log->events->len; i++) {
        if (!is_wanted(self, anomaly_at(self->log, i)))
            continue;
        if (self->periods_ns[i] && !self->wants_periodic)
            periodic++;
        else
            g_ptr_array_add(wanted, anomaly_at(self->log, i));
    }
    put_count(result, "periodic", periodic);
    put_count(result, "omitted", wanted->len - MIN(wanted->len, top));
    g_ptr_array_sort(wanted, compare_losses);
    g_ptr_array_set_size(wanted, (int)MIN(wanted->len, top));
    g_ptr_array_sort(wanted, compare_places);
    for (guint i = 0; i < wanted->len; i++)
        put_event(self, wanted->pdata[i], add_object(json_object_get(result, "anomalies")));
}

static void put_scoring(const struct anomaly_log *log, bool is_redone, json_t *result)
{
    json_t *scoring = json_object();
    int64_t precision_ns = log->slice_ns;
    for (guint i = 0; is_redone && i < log->columns->len; i++)
        precision_ns =
            MAX(precision_ns, score_column_at(log, i)->end_ns - score_column_at(log, i)->start_ns);
    put(scoring, "judged", json_boolean(log->judged_slices >= SLICES_TO_JUDGE));
    put_real(scoring, "judged_share", (double)log->judged_cells / (double)log->cells);
    put_real(scoring, "slice_s", seconds_of(log->slice_ns));
    put_real(scoring, "precision_s", seconds_of(precision_ns));
    put_real(scoring, "threshold", log->threshold);
    put_count(scoring, "dropped_anomalies", log->omitted_events);
    put(result, "scoring", scoring);
}

static bool put_cells(const struct listing_of_events *self, const json_t *options, json_t *result,
                      struct error *err)
{
    bool wants_map = false, wants_backtraces = false;
    if (!option_flag(options, "map", &wants_map, err) ||
        !option_flag(options, "backtraces", &wants_backtraces, err))
        return false;
    if (!wants_map && !wants_backtraces)
        return true;
    const struct job *job = self->scope->job;
    struct score_sheet *sheet = score_sheet_create(self->log, &job->lists, self->ranks,
                                                   self->wants_periodic ? NULL : self->periods_ns);
    if (wants_map)
        anomaly_map_put(job, sheet, self->since_ns, result);
    const bool fits =
        !wants_backtraces || anomaly_backtraces_put(job, sheet, self->since_ns, result, err);
    score_sheet_destroy(sheet);
    return fits;
}

static bool read_threshold(const json_t *options, double *threshold, struct error *err)
{
    const json_t *value = json_object_get(options, "threshold");
    if (!value || json_is_null(value))
        return true;
    *threshold = json_number_value(value);
    return *threshold >= SCORE_NOTABLE ||
           error_set(err, ERROR_INVALID, "the threshold must be a number from %g on",
                     SCORE_NOTABLE);
}

bool analyse_anomalies(const struct scope *scope, const json_t *options, json_t *result,
                       struct error *err)
{
    const struct anomaly_log *log = scope->job->anomalies;
    double threshold = log ? log->threshold : 0;
    uint32_t top = NO_LIMIT;
    int64_t last_ns = INT64_MAX;
    bool wants_periodic = false;
    if (!read_threshold(options, &threshold, err) || !option_limit(options, "top", &top, err) ||
        !option_flag(options, "periodic", &wants_periodic, err) ||
        !option_duration(options, "last_s", &last_ns, err))
        return false;
    put_array(result, "anomalies");
    put_count(result, "periodic", 0);
    put_count(result, "omitted", 0);
    put(result, "scoring", NULL);
    if (!log)
        return true;
    struct anomaly_log *redone = threshold == log->threshold
                                     ? NULL
                                     : events_at_threshold(log, &scope->job->lists, threshold);
    g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < scope->members->len; i++)
        g_hash_table_add(ranks, GINT_TO_POINTER(scope_member(scope, i)->rank));
    g_autofree int64_t *periods_ns = events_periods_ns(redone ? redone : log);
    const struct listing_of_events self = {scope,      redone ? redone : log,
                                           ranks,      job_latest_ns(scope->job) - last_ns,
                                           periods_ns, wants_periodic};
    put_events(&self, top, result);
    put_scoring(self.log, redone != NULL, result);
    const bool is_done = put_cells(&self, options, result, err);
    anomaly_log_unref(redone);
    return is_done;
}
