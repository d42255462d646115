/* Regions, flat and as a call tree. */
#include "cli/base/filter_phrases.h"
#include "cli/base/phrases.h"
#include "cli/report/report_samples.h"
#include "cli/top/page.h"

static double share_value(struct spot_in_table spot)
{
    return value_at_key(spot) / number_at(spot.result, "total_s");
}

static void draw_share(struct spot_in_table spot, struct pen *pen, int width)
{
    const struct bar_part part = {text_is(spot.row, "kind", "mpi") ? INK_MPI : INK_COMPUTE,
                                  share_value(spot)};
    pen_bar(pen, width, &part, 1);
}

static struct word share_text(struct spot_in_table spot)
{
    return format_share(share_value(spot));
}

static struct word time_text(struct spot_in_table spot)
{
    return phrase_time(spot.row, spot.key);
}

static struct word rank_text(struct spot_in_table spot)
{
    const struct word rank = phrase_rank_at(spot.row, spot.key);
    return isnan(value_at_key(spot)) ? rank : format_word("(%s)", rank.text);
}

/* In a window, for each second. */
static double amount_value(struct spot_in_table spot)
{
    const double window_s = window_of(spot.result);
    return text_is(spot.row, "kind", "root") ? NAN
           : isnan(window_s)                 ? value_at_key(spot)
           : window_s > 0                    ? value_at_key(spot) / window_s
                                             : NAN;
}

static struct word calls_text(struct spot_in_table spot)
{
    if (isnan(window_of(spot.result)) || isnan(amount_value(spot)))
        return phrase_calls(spot.row);
    return format_word("%s%s", isnan(number_at(spot.row, "filtered_since_s")) ? "" : "*",
                       format_ratio(amount_value(spot)).text);
}

static struct word sent_text(struct spot_in_table spot)
{
    return format_bytes(amount_value(spot) > 0 ? amount_value(spot) : NAN);
}

static json_t *rows_of(json_t *result, int width G_GNUC_UNUSED, int height G_GNUC_UNUSED)
{
    json_auto_t *request = json_pack("{sb}", "tree", json_object_get(result, "paths") != NULL);
    return report_rows_to_read(result, request);
}

static void draw_legend(const json_t *result, struct pen *pen)
{
    const bool is_filtered = json_array_size(json_object_get(result, "filters"));
    pen_write(pen, INK_FAINT, "SELF and TOTAL add up ranks and threads.  ~ estimate");
    if (had_recording_off(result))
        pen_write(pen, INK_WARNING, "  recording was off");
    else if (is_filtered)
        pen_write(pen, INK_WARNING, "  * filtered");
}

#define COLUMNS(side)                                                                              \
    {                                                                                              \
        {"SHARE", .width = -7, .key = side "_s", share_value, share_text},                         \
            {"", .width = 10, .needs = 100, side "_s", .draw = draw_share},                        \
            {"SELF", .width = -8, .key = "exclusive_s", value_at_key, time_text},                  \
            {"TOTAL", .width = -8, .needs = 60, "inclusive_s", value_at_key, time_text},           \
            {"MAX", .width = -8, .needs = 110, side "_max_s", value_at_key, time_text},            \
            {"(RANK)", .width = -7, .needs = 110, side "_max_rank", value_at_key, rank_text},      \
            {"CALLS", "CALLS/S", -13, 50, "calls", amount_value, .text = calls_text},              \
            {"SENT", "SENT/S", -8, 80, "bytes_sent", amount_value, .text = sent_text},             \
            {"NAME", .key = "name"},                                                               \
    }

static const struct page_column flat[] = COLUMNS("exclusive"), tree[] = COLUMNS("inclusive");

const struct page page_regions = {
    "Regions", ROWS_OF_REGIONS,       "report",    NULL, true, flat, 0,
    rows_of,   page_nothing_recorded, draw_legend,
};

const struct page page_tree = {
    "Tree",  ROWS_OF_REGIONS,       "report",    "tree", true, tree, 0,
    rows_of, page_nothing_recorded, draw_legend,
};
