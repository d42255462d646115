#include "cli/base/phrases.h"
#include "cli/top/page.h"

static double rank_value(struct spot_in_table spot)
{
    return -value_at_key(spot);
}

static struct word rank_text(struct spot_in_table spot)
{
    return isnan(value_at_key(spot)) ? format_word("none")
                                     : format_word("%lld", integer_at(spot.row, "rank"));
}

static struct word state_text(struct spot_in_table spot)
{
    return phrase_ending(spot.row);
}

static struct word mpi_text(struct spot_in_table spot)
{
    return phrase_process_share(spot.row, spot.key);
}

static void draw_mpi(struct spot_in_table spot, struct pen *pen, int width)
{
    const struct bar_part parts[] = {{INK_COMPUTE, number_at(spot.row, "compute_share")},
                                     {INK_MPI, number_at(spot.row, "mpi_share")}};
    pen_bar(pen, width, parts, G_N_ELEMENTS(parts));
}

static double share_value(struct spot_in_table spot)
{
    const double wall_s = number_at(spot.row, "wall_s");
    return wall_s > 0 ? value_at_key(spot) / wall_s : NAN;
}

static struct word share_text(struct spot_in_table spot)
{
    return format_share(share_value(spot));
}

static void draw_queue(struct spot_in_table spot, struct pen *pen, int width)
{
    pen_bar(pen, width, &(struct bar_part){INK_QUEUE, share_value(spot)}, 1);
}

static struct word bytes_text(struct spot_in_table spot)
{
    return format_bytes(value_at_key(spot));
}

static struct word pid_text(struct spot_in_table spot)
{
    return isnan(value_at_key(spot)) ? format_word("-")
                                     : format_word("%lld", integer_at(spot.row, "pid"));
}

static json_t *rows_of(json_t *result, int width G_GNUC_UNUSED, int height G_GNUC_UNUSED)
{
    return json_incref(json_object_get(result, "ranks"));
}

static void draw_legend(const json_t *result G_GNUC_UNUSED, struct pen *pen)
{
    pen_bar(pen, 1, &(struct bar_part){INK_COMPUTE, 1}, 1);
    pen_write(pen, INK_FAINT, " compute  ");
    pen_bar(pen, 1, &(struct bar_part){INK_MPI, 1}, 1);
    pen_write(pen, INK_FAINT, " MPI  ");
    pen_bar(pen, 1, &(struct bar_part){INK_QUEUE, 1}, 1);
    pen_write(pen, INK_FAINT, " waiting for a CPU.  CPU and QUEUED add up threads.");
}

static const struct page_column columns[] = {
    {"RANK", .width = -6, .key = "rank", rank_value, rank_text},
    {"STATE", .width = 9, .needs = 60, "state", .text = state_text},
    {"COMPUTE", .width = -8, .key = "compute_share", value_at_key, mpi_text},
    {"", .width = 18, .needs = 70, .draw = draw_mpi},
    {"MPI", .width = -8, .key = "mpi_share", value_at_key, mpi_text},
    {"QUEUED", .width = -8, .key = "run_queue_s", share_value, share_text},
    {"", .width = 8, .needs = 80, "run_queue_s", .draw = draw_queue},
    {"CPU", .width = -8, .needs = 100, "cpu_s", share_value, share_text},
    {"RSS", .width = -8, .needs = 110, "rss_bytes", value_at_key, bytes_text},
    {"PID", .width = -8, .needs = 120, "pid", value_at_key, pid_text},
    {"HOST", .key = "host"},
};

const struct page page_ranks = {
    "Ranks", ROWS_OF_RANKS,         "ranks",     NULL, true, columns, 0,
    rows_of, page_nothing_recorded, draw_legend,
};
