#include "cli/anomalies/anomalies_map.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/base/fields.h"
#include "cli/base/heat_scale.h"
#include "cli/base/plot.h"
#include "cli/base/table.h"
#include "lib/base/units.h"

#define TEXT_ROWS 16
#define TEXT_WIDTH 100
#define TEXT_MARGINS 26 /* for the ranks on both sides */
#define TICK_COLUMNS 8  /* at least */
#define PICTURE_ROWS 128
#define PICTURE_COLUMNS 300

static size_t column_count(const json_t *map)
{
    return json_array_size(json_object_get(json_array_get(json_object_get(map, "rows"), 0), "raw"));
}

static bool is_higher(const json_t *score, const json_t *than)
{
    return json_is_number(score) &&
           (!json_is_number(than) || json_number_value(score) > json_number_value(than));
}

/* Returns the highest score that it was given, or 0. */
static double merge_scores(json_t *into, const json_t *from, const char *key, size_t per_column)
{
    json_t *merged = json_object_get(into, key);
    const json_t *scores = json_object_get(from, key);
    double highest = 0;
    for (size_t i = 0; i < json_array_size(scores); i++) {
        json_t *score = json_array_get(scores, i);
        if (i / per_column == json_array_size(merged))
            json_array_append(merged, score);
        else if (is_higher(score, json_array_get(merged, i / per_column)))
            json_array_set(merged, i / per_column, score);
        highest = MAX(highest, json_number_value(score));
    }
    return highest;
}

static json_t *merge_rows(const json_t *rows, size_t first, size_t end, size_t per_column)
{
    json_t *merged =
        json_pack("{sO sO sn s[] s[]}", "first_rank",
                  json_object_get(json_array_get(rows, first), "first_rank"), "last_rank",
                  json_object_get(json_array_get(rows, end - 1), "last_rank"), "worst_rank", "raw",
                  "thresholded");
    double highest = 0;
    for (size_t i = first; i < end; i++) {
        const json_t *row = json_array_get(rows, i);
        merge_scores(merged, row, "raw", per_column);
        const double peak = merge_scores(merged, row, "thresholded", per_column);
        if (peak > highest)
            json_object_set(merged, "worst_rank", json_object_get(row, "worst_rank"));
        highest = MAX(highest, peak);
    }
    return merged;
}

/* The highest score stands for those that are merged, so one slow rank in a thousand still shows.
 */
json_t *anomalies_map_coarsen(json_t *map, size_t rows_max, size_t columns_max)
{
    const json_t *rows = json_object_get(map, "rows");
    const size_t count = json_array_size(rows), per_row = (count + rows_max - 1) / rows_max;
    const size_t per_column = MAX((column_count(map) + columns_max - 1) / columns_max, 1);
    json_t *coarse = json_copy(map), *merged = json_array();
    for (size_t first = 0; first < count; first += per_row)
        json_array_append_new(merged,
                              merge_rows(rows, first, MIN(first + per_row, count), per_column));
    json_object_set_new(coarse, "rows", merged);
    json_object_set_new(coarse, "step_s", json_real(number_at(map, "step_s") * (double)per_column));
    json_object_set_new(coarse, "ranks_per_row",
                        json_integer(integer_at(map, "ranks_per_row") * (json_int_t)per_row));
    return coarse;
}

bool anomalies_map_draw(const json_t *result, char **paths, struct error *err)
{
    json_t *map = json_object_get(result, "map");
    if (!json_is_object(map))
        return error_set(err, ERROR_NOT_FOUND, "there are no scores to draw");
    json_auto_t *picture = json_pack(
        "{so sO sO}", "map", anomalies_map_coarsen(map, PICTURE_ROWS, PICTURE_COLUMNS), "anomalies",
        json_object_get(result, "anomalies"), "scoring", json_object_get(result, "scoring"));
    return plot_write("anomalies", picture, paths, err);
}

static size_t text_columns(void)
{
    struct winsize size;
    guint64 width =
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : TEXT_WIDTH;
    if (g_getenv("COLUMNS"))
        g_ascii_string_to_unsigned(g_getenv("COLUMNS"), 10, 1, G_MAXUINT16, &width, NULL);
    return MAX(width, TEXT_MARGINS + 2 * TICK_COLUMNS) - TEXT_MARGINS;
}

static struct word rank_word(const json_t *row, const char *key)
{
    return isnan(number_at(row, key)) ? format_word("none")
                                      : format_word("%lld", integer_at(row, key));
}

struct word anomalies_map_row_label(const json_t *row)
{
    const struct word first = rank_word(row, "first_rank"), last = rank_word(row, "last_rank");
    return g_str_equal(first.text, last.text) ? first : format_word("%s-%s", first.text, last.text);
}

static struct word colours_of(const struct heat_band *band)
{
    return band->ground ? format_word("\033[38;5;%d;48;5;%dm", band->text, band->ground)
                        : format_word("\033[0m");
}

static void print_cells(const json_t *scores, bool has_colour)
{
    for (size_t i = 0, shown = HEAT_GAP; i < json_array_size(scores); i++) {
        const int band = heat_band_of(json_array_get(scores, i));
        if (has_colour && (size_t)band != shown)
            fputs(colours_of(heat_band(band)).text, stdout);
        putchar(heat_band(band)->symbol);
        shown = (size_t)band;
    }
    fputs(has_colour ? "\033[0m|" : "|", stdout);
}

/* Round times, each written from the column that holds it. */
static void print_times(const json_t *map, int indent)
{
    const double start_s = number_at(map, "start_s"), step_s = number_at(map, "step_s");
    const double least_s = TICK_COLUMNS * step_s, unit_s = pow(10, floor(log10(least_s)));
    const double tick_s = unit_s * (least_s > 5 * unit_s ? 10 : least_s > 2 * unit_s ? 5 : 2);
    int written = 0;
    for (long long tick = llround(ceil(MAX(start_s, 0) / tick_s));; tick++) {
        const int column = (int)(((double)tick * tick_s - start_s) / step_s + 1e-6);
        if (column >= (int)column_count(map))
            break;
        if (indent + column > written)
            written += printf("%*s^%.9g s", indent + column - written, "", (double)tick * tick_s);
    }
    putchar('\n');
}

static void print_panel(const json_t *map, const char *key, bool names_worst)
{
    const json_t *rows = json_object_get(map, "rows");
    int width = (int)strlen("RANK");
    for (size_t i = 0; i < json_array_size(rows); i++)
        width = MAX(width, (int)strlen(anomalies_map_row_label(json_array_get(rows, i)).text));
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        printf("%*s |", width, anomalies_map_row_label(row).text);
        print_cells(json_object_get(row, key), output_has_colour(stdout));
        if (names_worst && !isnan(number_at(row, "worst_rank")))
            printf(" worst %lld", integer_at(row, "worst_rank"));
        putchar('\n');
    }
    print_times(map, width + 2);
    putchar('\n');
}

static void print_legend(const json_t *map)
{
    const bool has_colour = output_has_colour(stdout);
    const double ranks = number_at(map, "ranks_per_row"), step_s = number_at(map, "step_s");
    for (int i = 0; i < HEAT_BANDS; i++) {
        const struct heat_band *band = heat_band(i);
        if (has_colour)
            printf("[%s%c\033[0m]", colours_of(band).text, band->symbol);
        else
            printf("[%c]", band->symbol);
        printf(" %s%s", band->label, i + 1 < HEAT_BANDS ? " " : "\n");
    }
    printf("A cell has the highest score of %s in %s.\n", format_plural(ranks, "rank").text,
           format_seconds(step_s).text);
    if (number_at(map, "precision_s") > 1.5 * step_s)
        printf("Old scores are merged, over up to %s.\n",
               format_seconds(number_at(map, "precision_s")).text);
    putchar('\n');
}

void anomalies_map_print_text(const json_t *result, const json_t *request G_GNUC_UNUSED)
{
    if (json_is_null(json_object_get(result, "map")))
        puts("There are no scores to map.\n");
    if (!json_is_object(json_object_get(result, "map")))
        return;
    json_auto_t *map =
        anomalies_map_coarsen(json_object_get(result, "map"), TEXT_ROWS, text_columns());
    puts("Raw scores by rank, those that wait included");
    print_panel(map, "raw", false);
    printf("Abnormal: the ranks to blame, from a score of %g\n",
           number_at(json_object_get(result, "scoring"), "threshold"));
    print_panel(map, "thresholded", integer_at(map, "ranks_per_row") > 1);
    print_legend(map);
}

void anomalies_map_print_csv(const json_t *result, const json_t *request G_GNUC_UNUSED)
{
    static const char *const keys[] = {"first_rank", "last_rank", NULL};
    const json_t *map = json_object_get(result, "map"), *rows = json_object_get(map, "rows");
    const double start_s = number_at(map, "start_s"), step_s = number_at(map, "step_s");
    struct table *table = table_create(stdout, OUTPUT_CSV);
    table_columns(table, keys);
    table_columns(table, (const char *const[]){"start_s", "end_s", "raw", "thresholded", NULL});
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        for (size_t at = 0, count = column_count(map); at < count; at++) {
            table_values(table, row, keys);
            table_real(table, round((start_s + (double)at * step_s) * 1e6) / 1e6);
            table_real(table, round((start_s + (double)(at + 1) * step_s) * 1e6) / 1e6);
            table_value(table, json_array_get(json_object_get(row, "raw"), at));
            table_value(table, json_array_get(json_object_get(row, "thresholded"), at));
        }
    }
    table_finish(table);
}
