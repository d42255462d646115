#include "cli/admin/job_options.h"
#include "cli/base/phrases.h"
#include "cli/top/page.h"

static struct word state_text(struct spot_in_table spot)
{
    return phrase_job_state(spot.row);
}

static struct word start_text(struct spot_in_table spot)
{
    return job_time_text(value_at_key(spot));
}

static struct word wall_text(struct spot_in_table spot)
{
    return format_seconds(value_at_key(spot));
}

static struct word ranks_text(struct spot_in_table spot)
{
    return format_count(value_at_key(spot));
}

static json_t *rows_of(json_t *result, int width G_GNUC_UNUSED, int height G_GNUC_UNUSED)
{
    return json_incref(json_object_get(result, "jobs"));
}

static const char *when_empty(const json_t *result G_GNUC_UNUSED)
{
    return "You have no jobs yet. Start one with: perfctl run -- COMMAND";
}

static const struct page_column columns[] = {
    {"JOB", .width = -9, .key = "id"},
    {"STATE", .width = 18, .key = "state", .text = state_text},
    {"STARTED", .width = 19, .needs = 100, "start_time", value_at_key, start_text},
    {"WALL", .width = -8, .key = "wall_s", value_at_key, wall_text},
    {"RANKS", .width = -7, .key = "ranks", value_at_key, ranks_text},
    {"COMMAND", .key = "command"},
};

const struct page page_jobs = {
    "Jobs", ROWS_OF_JOBS, .columns = columns, .sort = -1, rows_of, when_empty,
};
