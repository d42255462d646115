/* Ranks by time, with the scores of `perfctl anomalies`, merged until all fit the screen. */
#include "cli/anomalies/anomalies_map.h"
#include "cli/base/heat_scale.h"
#include "cli/top/page.h"

#define LABEL_WIDTH 11
#define WORST_WIDTH 12

static struct word label_text(struct spot_in_table spot)
{
    return anomalies_map_row_label(spot.row);
}

static void draw_scores(struct spot_in_table spot, struct pen *pen, int width G_GNUC_UNUSED)
{
    const json_t *scores = json_object_get(spot.row, "raw");
    const bool is_chosen = pen->is_chosen;
    pen->is_chosen = false;
    for (size_t i = 0; i < json_array_size(scores); i++) {
        const int band = heat_band_of(json_array_get(scores, i));
        pen_write(pen, INK_HEAT + band, (char[]){heat_band(band)->symbol, '\0'});
    }
    if (integer_at(json_object_get(spot.result, "shown"), "ranks_per_row") > 1 &&
        !isnan(number_at(spot.row, "worst_rank")))
        pen_write(pen, INK_STRONG,
                  format_word(" worst %lld", integer_at(spot.row, "worst_rank")).text);
    pen_finish(pen, INK_PLAIN);
    pen->is_chosen = is_chosen;
}

/* Enter opens a row's "rank". */
static json_t *rows_of(json_t *result, int width, int height)
{
    json_t *map = json_object_get(result, "map");
    if (!json_is_object(map))
        return json_array();
    const bool merges = json_array_size(json_object_get(map, "rows")) > (size_t)height ||
                        integer_at(map, "ranks_per_row") > 1;
    width -= merges ? WORST_WIDTH : 0;
    json_t *coarse =
        anomalies_map_coarsen(map, (size_t)MAX(height, 1), (size_t)MAX(width - LABEL_WIDTH - 1, 1));
    json_object_set_new(result, "shown", coarse);
    json_t *rows = json_object_get(coarse, "rows");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        const bool has_worst = !isnan(number_at(row, "worst_rank"));
        json_object_set(row, "rank", json_object_get(row, has_worst ? "worst_rank" : "first_rank"));
    }
    return json_incref(rows);
}

static const char *when_empty(const json_t *result)
{
    return text_is(json_object_get(result, "job"), "state", "running")
               ? "No slice has been scored yet."
               : "This job has no scores: it was too short.";
}

static void draw_legend(const json_t *result, struct pen *pen)
{
    const json_t *map = json_object_get(result, "shown");
    const json_t *scores = json_object_get(json_array_get(json_object_get(map, "rows"), 0), "raw");
    if (!scores)
        return;
    const double start_s = fmax(number_at(map, "start_s"), 0);
    const double span_s = number_at(map, "step_s") * (double)json_array_size(scores);
    pen_write(pen, INK_PLAIN, format_word("%.1f to %.1f s", start_s, start_s + span_s).text);
    for (int band = HEAT_CALM; band < HEAT_BANDS; band++) {
        pen_write(pen, INK_PLAIN, "  ");
        pen_write(pen, INK_HEAT + band, (char[]){heat_band(band)->symbol, '\0'});
        pen_write(pen, INK_FAINT, format_word(" %s", heat_band(band)->label).text);
    }
    pen_write(pen, INK_FAINT, format_word("  blank: %s", heat_band(HEAT_GAP)->label).text);
}

static const struct page_column columns[] = {
    {"RANK", .width = -LABEL_WIDTH, .text = label_text},
    {"SCORE OVER TIME: how much slower than usual, waiting included", .draw = draw_scores},
};

const struct page page_strip = {
    "Time", ROWS_OF_RANKS, "anomalies", "map", true, columns, -1, rows_of, when_empty, draw_legend,
};
