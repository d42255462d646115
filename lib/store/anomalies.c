#include "lib/store/anomalies.h"

struct stored_anomalies anomalies_stored(const struct anomaly_log *log)
{
    return log ? (struct stored_anomalies){true, log->revision, log->rows->len}
               : (struct stored_anomalies){0};
}

static bool is_new(struct stored_anomalies stored, uint64_t revision)
{
    return !stored.exists || revision > stored.revision;
}

static void write_event(struct rows *rows, uint32_t id, const struct anomaly *event)
{
    rows_put(rows, TABLE_ANOMALY, KEYS(id), event);
    rows_delete_stale(rows, TABLE_ANOMALY_RANK, KEYS(id, id));
    for (uint32_t i = 0; i < event->rows->len; i++)
        rows_put(rows, TABLE_ANOMALY_RANK, KEYS(id, i), &g_array_index(event->rows, uint32_t, i));
}

void anomalies_write(struct rows *rows, const struct anomaly_log *log,
                     struct stored_anomalies stored)
{
    if (!log || !is_new(stored, log->revision))
        return;
    rows_put(rows, TABLE_SCORING, KEYS(0), log);
    for (uint32_t id = stored.rows; id < log->rows->len; id++)
        rows_put(rows, TABLE_SCORED_RANK, KEYS(id), anomaly_row_at(log, id));
    rows_delete_stale(rows, TABLE_ANOMALY_RANK, KEYS(log->events->len, INT64_MAX));
    rows_delete_stale(rows, TABLE_ANOMALY, KEYS(log->events->len));
    for (uint32_t id = 0; id < log->events->len; id++)
        if (is_new(stored, anomaly_at(log, id)->revision))
            write_event(rows, id, anomaly_at(log, id));
    for (uint32_t i = 0; i < log->columns->len; i++) {
        const struct score_column *column = score_column_at(log, i);
        if (!is_new(stored, column->revision))
            continue;
        rows_delete_stale(rows, TABLE_SCORE_COLUMN, KEYS(column->start_ns, column->end_ns));
        rows_put(rows, TABLE_SCORE_COLUMN, KEYS(0), column);
    }
}

bool read_scoring(struct cursor *cursor)
{
    if (!cursor_require(cursor, cursor->row == 1, "id"))
        return false;
    struct anomaly_log *log = cursor->job->anomalies = anomaly_log_create(0, 0);
    return cursor_get(cursor, log) &&
           cursor_require(cursor, log->slice_ns > 0 && log->slice_ns <= SLICE_MAX_NS, "slice_ns") &&
           cursor_require(cursor, log->judged_cells <= log->cells, "judged_cells");
}

static bool is_scored(struct cursor *cursor)
{
    if (cursor->job->anomalies)
        return true;
    cursor_require(cursor, false, "place, since the job has no scoring");
    return false;
}

bool read_scored_rank(struct cursor *cursor)
{
    const struct anomaly_log *log = cursor->job->anomalies;
    struct anomaly_row row;
    if (!is_scored(cursor) || !cursor_require(cursor, cursor->keys[0] == log->rows->len, "id") ||
        !cursor_get(cursor, &row) || !cursor_require(cursor, row.rank < INT32_MAX, "rank"))
        return false;
    g_array_append_val(log->rows, row);
    return true;
}

bool read_anomaly(struct cursor *cursor)
{
    const struct anomaly_log *log = cursor->job->anomalies;
    struct anomaly event = {0};
    if (!is_scored(cursor) || !cursor_require(cursor, cursor->keys[0] == log->events->len, "id") ||
        !cursor_get(cursor, &event))
        return false;
    event.rows = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_val(log->events, event);
    return cursor_require(cursor, event.end_ns >= event.start_ns, "end_ns") &&
           cursor_require(cursor,
                          event.path == NO_INDEX || event.path < cursor->job->lists.paths->len,
                          "path");
}

bool read_anomaly_rank(struct cursor *cursor)
{
    const struct anomaly_log *log = cursor->job->anomalies;
    uint32_t row;
    if (!is_scored(cursor) ||
        !cursor_require(cursor, cursor->keys[0] >= 0 && cursor->keys[0] < log->events->len,
                        "anomaly") ||
        !cursor_get(cursor, &row) || !cursor_require(cursor, row < log->rows->len, "scored_rank"))
        return false;
    g_array_append_val(anomaly_at(log, (uint32_t)cursor->keys[0])->rows, row);
    return true;
}

bool read_score_column(struct cursor *cursor)
{
    const struct anomaly_log *log = cursor->job->anomalies;
    if (!is_scored(cursor))
        return false;
    const guint count = log->columns->len;
    g_array_append_val(log->columns, (struct score_column){0});
    const struct score_column *column = score_column_at(log, count);
    return cursor_get(cursor, score_column_at(log, count)) &&
           cursor_require(cursor, count == 0 || column[-1].end_ns <= column->start_ns,
                          "start_ns") &&
           cursor_require(cursor, column->end_ns > column->start_ns, "end_ns");
}
