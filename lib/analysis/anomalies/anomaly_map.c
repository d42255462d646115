/* The scores on an even grid of bounded size. Where it merges cells, the highest stands for all. */
#include "lib/analysis/anomalies/anomaly_cells.h"

#define ROWS_MAX 1024
#define COLUMNS_MAX 8192
#define CELLS_MAX 262144

struct peak {
    float score;
    int32_t rank;
};

struct map {
    int64_t start_ns, step_ns;
    int64_t precision_ns;
    size_t rows, columns;
    size_t ranks_per_row;
    float *raw, *thresholded;
    struct peak *peaks; /* by row */
};

static int64_t parts_of(int64_t whole, int64_t part)
{
    return (whole + part - 1) / part;
}

static float *unknown_scores(size_t count)
{
    float *scores = g_new(float, count);
    for (size_t i = 0; i < count; i++)
        scores[i] = NAN;
    return scores;
}

static struct map map_create(const struct score_sheet *sheet, int64_t start_ns, int64_t end_ns)
{
    const int64_t slice_ns = sheet->log->slice_ns;
    const int64_t slices = MAX((end_ns - start_ns + slice_ns / 2) / slice_ns, 1);
    const int64_t ranks_per_row = parts_of(sheet->ranks->len, ROWS_MAX);
    const int64_t rows = parts_of(sheet->ranks->len, ranks_per_row);
    const int64_t slices_per_column = parts_of(slices, MIN(CELLS_MAX / rows, COLUMNS_MAX));
    struct map map = {.start_ns = start_ns,
                      .step_ns = slices_per_column * slice_ns,
                      .rows = (size_t)rows,
                      .columns = (size_t)parts_of(slices, slices_per_column),
                      .ranks_per_row = (size_t)ranks_per_row};
    map.raw = unknown_scores(map.rows * map.columns);
    map.thresholded = unknown_scores(map.rows * map.columns);
    map.peaks = g_new0(struct peak, map.rows);
    return map;
}

static size_t column_at(const struct map *map, int64_t time_ns)
{
    return MIN((size_t)(MAX(time_ns - map->start_ns, 0) / map->step_ns), map->columns - 1);
}

static void add_column(struct map *map, struct score_sheet *sheet,
                       const struct score_column *column)
{
    const int64_t half_ns = sheet->log->slice_ns / 2;
    const size_t first = column_at(map, column->start_ns + half_ns);
    const size_t last = MAX(column_at(map, column->end_ns - half_ns), first);
    map->precision_ns = MAX(map->precision_ns, column->end_ns - column->start_ns);
    score_sheet_read(sheet, column);
    for (guint i = 0; i < sheet->log->rows->len; i++) {
        if (sheet->places[i] == NO_INDEX)
            continue;
        const size_t row = sheet->places[i] / map->ranks_per_row;
        const float raw = fmaxf(sheet->cells[i].score, sheet->cells[i].raw_score);
        const float kept = sheet->is_abnormal[i] ? sheet->cells[i].score : isnan(raw) ? NAN : 0;
        for (size_t at = row * map->columns + first; at <= row * map->columns + last; at++) {
            map->raw[at] = fmaxf(map->raw[at], raw);
            map->thresholded[at] = fmaxf(map->thresholded[at], kept);
        }
        if (kept > map->peaks[row].score)
            map->peaks[row] = (struct peak){kept, score_sheet_rank(sheet, sheet->places[i])};
    }
}

static void put_scores(json_t *row, const char *key, const float *scores, size_t count)
{
    json_t *list = put_array(row, key);
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, isnan(scores[i]) ? json_null()
                                                     : json_real(floor(scores[i] * 10.0) / 10));
}

static void put_row(const struct map *map, const struct score_sheet *sheet, size_t index,
                    json_t *row)
{
    const size_t first = index * map->ranks_per_row;
    const size_t last = MIN(first + map->ranks_per_row, sheet->ranks->len) - 1;
    put_rank(row, "first_rank", score_sheet_rank(sheet, (uint32_t)first));
    put_rank(row, "last_rank", score_sheet_rank(sheet, (uint32_t)last));
    put_rank(row, "worst_rank", map->peaks[index].score > 0 ? map->peaks[index].rank : NO_RANK);
    put_scores(row, "raw", map->raw + index * map->columns, map->columns);
    put_scores(row, "thresholded", map->thresholded + index * map->columns, map->columns);
}

static json_t *describe(const struct map *map, const struct score_sheet *sheet,
                        const struct job *job)
{
    json_t *object = json_object();
    put_real(object, "start_s", seconds_of(map->start_ns - job->start_ns));
    put_real(object, "step_s", seconds_of(map->step_ns));
    put_real(object, "precision_s", seconds_of(map->precision_ns));
    put_count(object, "ranks_per_row", map->ranks_per_row);
    json_t *rows = put_array(object, "rows");
    for (size_t i = 0; i < map->rows; i++)
        put_row(map, sheet, i, add_object(rows));
    return object;
}

void anomaly_map_put(const struct job *job, struct score_sheet *sheet, int64_t since_ns,
                     json_t *result)
{
    const struct anomaly_log *log = sheet->log;
    guint first = 0;
    while (first < log->columns->len && score_column_at(log, first)->end_ns <= since_ns)
        first++;
    put(result, "map", NULL);
    if (first == log->columns->len || sheet->ranks->len == 0 || log->slice_ns <= 0)
        return;
    struct map map = map_create(sheet, score_column_at(log, first)->start_ns,
                                score_column_at(log, log->columns->len - 1)->end_ns);
    for (guint i = first; i < log->columns->len; i++)
        add_column(&map, sheet, score_column_at(log, i));
    put(result, "map", describe(&map, sheet, job));
    g_free(map.raw);
    g_free(map.thresholded);
    g_free(map.peaks);
}
