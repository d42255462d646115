/* Two heat maps of rank by time: the raw scores, and below them the abnormal cells. */
#include "cli/base/heat_scale.h"
#include "cli/draw/axes.h"
#include "cli/draw/charts.h"
#include "cli/draw/labels.h"
#include "lib/base/fields.h"

#define WIDTH 560
#define TITLE_HEIGHT 26
#define LEGEND_HEIGHT 42
#define ROW_HEIGHT 14
#define RANK_LABELS 8
#define EVENT_LABELS 12
#define INSET 1.5    /* or the border hides a thin first or last row */
#define OVERLAP 0.12 /* or smoothing leaves seams between neighbours */

static const struct font small = {.size = 8, .colour = COLOUR_INK};

static const json_t *row_at(const json_t *map, size_t index)
{
    return json_array_get(json_object_get(map, "rows"), index);
}

static size_t row_count(const json_t *map)
{
    return json_array_size(json_object_get(map, "rows"));
}

/* The y axis counts rows, downwards from 0. */
static struct point corner(const struct axes *axes, const json_t *map, double row, double column)
{
    return axes_point(axes, number_at(map, "start_s") + column * number_at(map, "step_s"), -row);
}

/* Whether the row has those cells in the band, so that the one above may reach into it. */
static bool is_all(const json_t *scores, size_t at, size_t end, int band)
{
    while (at < end && at < json_array_size(scores) &&
           heat_band_of(json_array_get(scores, at)) == band)
        at++;
    return at == end;
}

static void draw_band(struct canvas *canvas, const struct axes *axes, const json_t *map,
                      const char *key, int band)
{
    for (size_t row = 0; row < row_count(map); row++) {
        const json_t *scores = json_object_get(row_at(map, row), key);
        const json_t *below = json_object_get(row_at(map, row + 1), key);
        for (size_t at = 0, end; at < json_array_size(scores); at = MAX(end, at + 1)) {
            for (end = at; end < json_array_size(scores); end++)
                if (heat_band_of(json_array_get(scores, end)) != band)
                    break;
            if (end == at)
                continue;
            const struct point from = corner(axes, map, (double)row, (double)at);
            const struct point to = corner(
                axes, map, (double)row + (is_all(below, at, end, band) ? 2 : 1), (double)end);
            canvas_box(canvas, (struct box){from.x, from.y, to.x + OVERLAP, to.y + OVERLAP},
                       heat_band(band)->colour, (struct pen){0});
        }
    }
}

static void draw_ranks(struct canvas *canvas, const struct axes *axes, const json_t *map)
{
    struct font font = small;
    font.align = 1;
    const size_t stride = (row_count(map) + RANK_LABELS - 1) / RANK_LABELS;
    for (size_t row = 0; row < row_count(map); row += stride) {
        const double rank = number_at(row_at(map, row), "first_rank");
        const struct point at = corner(axes, map, (double)row + 0.5, 0);
        g_autofree char *label = isnan(rank) ? g_strdup("none") : g_strdup_printf("%.0f", rank);
        canvas_line(canvas, at, (struct point){at.x - 3.5, at.y}, (struct pen){COLOUR_INK, 0.6, 0});
        canvas_text(canvas, (struct point){at.x - 6, at.y}, label, font);
    }
}

static void draw_panel(struct canvas *canvas, const struct axes *axes, const json_t *map,
                       const char *key, const char *title)
{
    const struct box frame = axes->frame;
    const struct box border = {frame.left, frame.top - INSET, frame.right, frame.bottom + INSET};
    axes_draw_without_y_ticks(canvas, &(struct axes){border, axes->x, axes->y});
    canvas_box(canvas, border, COLOUR_PAPER, (struct pen){0});
    canvas_box(canvas, axes->frame, heat_band(HEAT_CALM)->colour, (struct pen){0});
    for (int band = 0; band < HEAT_BANDS; band++)
        if (band != HEAT_CALM)
            draw_band(canvas, axes, map, key, band);
    canvas_box(canvas, border, COLOUR_NONE, (struct pen){COLOUR_INK, 0.7, 0});
    draw_ranks(canvas, axes, map);
    canvas_text(canvas, (struct point){axes->frame.left, axes->frame.top - 10}, title,
                (struct font){.size = 10, .colour = COLOUR_INK, .is_bold = true});
}

/* Where a row has several ranks, only a label can tell which it was. */
static void label_events(struct canvas *canvas, const struct axes *axes, const json_t *result)
{
    const json_t *map = json_object_get(result, "map"),
                 *events = json_object_get(result, "anomalies");
    if (integer_at(map, "ranks_per_row") == 1 || json_array_size(events) > EVENT_LABELS)
        return;
    struct labels *labels = labels_create(canvas, axes->frame);
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        const double rank = number_at(event, "worst_rank");
        const double end_s = MIN(number_at(event, "end_s"), axes->x.high);
        g_autofree char *text = canvas_text_fitted(text_or(event, "ranks_text", ""), small, 90);
        for (size_t row = 0; row < row_count(map); row++)
            if (rank >= number_at(row_at(map, row), "first_rank") &&
                rank <= number_at(row_at(map, row), "last_rank"))
                labels_at_marker(labels, axes_point(axes, end_s, -0.5 - (double)row), text, small);
    }
    labels_destroy(labels);
}

static void draw_legend(struct canvas *canvas, const json_t *map, struct point at)
{
    const long long ranks = integer_at(map, "ranks_per_row");
    const double step_s = number_at(map, "step_s"), precision_s = number_at(map, "precision_s");
    g_autoptr(GString) note = g_string_new(NULL);
    g_string_printf(note, "A cell has the highest score of %lld rank%s in %.4g s.", ranks,
                    ranks == 1 ? "" : "s", step_s);
    if (precision_s > 1.5 * step_s)
        g_string_append_printf(note, " Old scores are merged, over up to %.4g s.", precision_s);
    canvas_text(canvas, (struct point){at.x, at.y + 16}, note->str,
                (struct font){.size = 8, .colour = COLOUR_GREY});
    for (int band = 0; band < HEAT_BANDS; band++) {
        canvas_box(canvas, (struct box){at.x, at.y - 4, at.x + 12, at.y + 4},
                   heat_band(band)->colour, (struct pen){COLOUR_GREY, 0.4, 0});
        canvas_text(canvas, (struct point){at.x + 16, at.y}, heat_band(band)->label, small);
        at.x += 30 + canvas_text_width(heat_band(band)->label, small);
    }
}

bool chart_anomalies(const json_t *result, const char *path, struct error *err)
{
    const json_t *map = json_object_get(result, "map");
    const double columns = (double)json_array_size(json_object_get(row_at(map, 0), "raw"));
    const double rows = (double)row_count(map), start_s = number_at(map, "start_s");
    if (!(columns * number_at(map, "step_s") > 0))
        return error_set(err, ERROR_INVALID, "there are no scores to draw");
    const double height = CLAMP(rows * ROW_HEIGHT, 56, 192);
    const double panel = TITLE_HEIGHT + height + AXES_BOTTOM_MARGIN;
    struct canvas *canvas = canvas_create(path, WIDTH, 2 * panel + LEGEND_HEIGHT, err);
    if (!canvas)
        return false;
    struct axes axes = {
        {AXES_LEFT_MARGIN, TITLE_HEIGHT, WIDTH - 16, TITLE_HEIGHT + height},
        {.title = "time (s)", .low = start_s, .high = start_s + columns * number_at(map, "step_s")},
        {.title = "rank", .low = -rows, .high = 0},
    };
    g_autofree char *title =
        g_strdup_printf("Abnormal: the ranks to blame, from a score of %g",
                        number_at(json_object_get(result, "scoring"), "threshold"));
    draw_panel(canvas, &axes, map, "raw", "Raw scores, ranks that wait included");
    axes.frame.top += panel;
    axes.frame.bottom += panel;
    draw_panel(canvas, &axes, map, "thresholded", title);
    label_events(canvas, &axes, result);
    draw_legend(canvas, map, (struct point){AXES_LEFT_MARGIN, 2 * panel + 12});
    return canvas_save(canvas, err);
}
