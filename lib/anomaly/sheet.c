#include "lib/anomaly/sheet.h"

#include <stdlib.h>

#include "lib/base/compare.h"

static int32_t *ranks_of_rows(const struct anomaly_log *log)
{
    int32_t *ranks = g_new0(int32_t, log->rows->len + 1);
    bool has_ranks = false;
    for (guint row = 0; row < log->rows->len; row++)
        has_ranks |= anomaly_row_at(log, row)->rank != NO_RANK;
    for (guint row = 0; has_ranks && row < log->rows->len; row++)
        ranks[row] = anomaly_row_at(log, row)->rank;
    return ranks;
}

static GArray *distinct_ranks(const int32_t *ranks, guint count, GHashTable *wanted)
{
    GArray *distinct = g_array_new(FALSE, FALSE, sizeof(int32_t));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint row = 0; row < count; row++)
        if ((!wanted || g_hash_table_contains(wanted, GINT_TO_POINTER(ranks[row]))) &&
            g_hash_table_add(seen, GINT_TO_POINTER(ranks[row])))
            g_array_append_val(distinct, ranks[row]);
    g_array_sort(distinct, compare_uint32);
    return distinct;
}

struct score_sheet *score_sheet_create(const struct anomaly_log *log,
                                       const struct definition_lists *lists, GHashTable *wanted,
                                       const int64_t *periods_ns)
{
    const guint count = log->rows->len;
    g_autofree int32_t *ranks = ranks_of_rows(log);
    struct score_sheet *sheet = g_new(struct score_sheet, 1);
    *sheet = (struct score_sheet){
        .log = log,
        .lists = lists,
        .periods_ns = periods_ns,
        .ranks = distinct_ranks(ranks, count, wanted),
        .places = g_new(uint32_t, count),
        .cells = g_new(struct score_cell, count),
        .is_abnormal = g_new0(bool, count),
    };
    for (guint row = 0, place; row < count; row++)
        sheet->places[row] =
            g_array_binary_search(sheet->ranks, &ranks[row], compare_uint32, &place) ? place
                                                                                     : NO_INDEX;
    return sheet;
}

void score_sheet_destroy(struct score_sheet *sheet)
{
    g_array_unref(sheet->ranks);
    g_free(sheet->places);
    g_free(sheet->cells);
    g_free(sheet->is_abnormal);
    g_free(sheet);
}

static bool overlaps(const struct anomaly *event, const struct score_column *column)
{
    return event->start_ns < column->end_ns && event->end_ns > column->start_ns;
}

/* A merged column may hold a checkpoint and a real event of the same rank. */
static void mark_events(struct score_sheet *sheet, const struct score_column *column,
                        bool periodic_ones)
{
    const struct anomaly_log *log = sheet->log;
    for (guint i = 0; i < log->events->len; i++) {
        const struct anomaly *event = anomaly_at(log, i);
        if ((sheet->periods_ns[i] != 0) != periodic_ones || !overlaps(event, column))
            continue;
        for (guint at = 0; at < event->rows->len; at++)
            sheet->is_abnormal[g_array_index(event->rows, uint32_t, at)] = !periodic_ones;
    }
}

void score_sheet_read(struct score_sheet *sheet, const struct score_column *column)
{
    const struct anomaly_log *log = sheet->log;
    scores_unpack(log, column, sheet->lists, sheet->cells);
    for (guint row = 0; row < log->rows->len; row++)
        sheet->is_abnormal[row] = true;
    if (sheet->periods_ns) {
        mark_events(sheet, column, true);
        mark_events(sheet, column, false);
    }
    for (guint row = 0; row < log->rows->len; row++)
        sheet->is_abnormal[row] &=
            sheet->places[row] != NO_INDEX && sheet->cells[row].score >= log->threshold;
}
