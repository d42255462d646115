#include "cli/source/scheduled.h"

#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/source/job_list.h"
#include "lib/wire/scheduler.h"

#define OTHERS_NAMED 5

bool scheduled_may_be(const char *name)
{
    const bool is_fluxs = g_str_has_prefix(name, "ƒ");
    return (g_ascii_isdigit(name[0]) || strchr(name, ':') || is_fluxs) && !strchr(name, '/') &&
           strlen(name) < SCHEDULER_IDS_MAX && g_utf8_validate(name, -1, NULL);
}

static json_t *jobs_of(const struct keeper *keeper, const char *typed)
{
    const struct job_choice choice = {.scheduled = typed, .limit = OTHERS_NAMED + 2};
    return keeper_jobs(keeper, &choice, &(struct error){0});
}

static void say_choice(const json_t *jobs, const char *typed)
{
    g_autoptr(GString) others = g_string_new(NULL);
    for (size_t i = 1; i < json_array_size(jobs); i++) {
        const json_t *job = json_array_get(jobs, i);
        if (i > OTHERS_NAMED)
            g_string_append(others, " and more");
        else
            g_string_append_printf(others, "%s%s (job %s)", i > 1 ? ", " : "",
                                   text_or(job, "scheduler_id", ""), text_or(job, "id", ""));
    }
    if (others->len)
        say("taking %s, the newest part of %s; there is also %s",
            text_or(json_array_get(jobs, 0), "scheduler_id", ""), typed, others->str);
}

/* Of the keeper with the newest. */
static json_t *newest_jobs(const GPtrArray *keepers, const char *typed, struct keeper **keeper)
{
    json_t *newest = NULL;
    for (guint i = 0; i < keepers->len; i++) {
        json_auto_t *jobs = jobs_of(keepers->pdata[i], typed);
        const double start_s = number_at(json_array_get(jobs, 0), "start_time");
        if (!json_array_size(jobs) || start_s <= number_at(json_array_get(newest, 0), "start_time"))
            continue;
        json_decref(newest);
        newest = json_incref(jobs);
        *keeper = keepers->pdata[i];
    }
    return newest;
}

json_t *scheduled_find(const GPtrArray *keepers, const char *typed, struct keeper **keeper)
{
    json_auto_t *jobs = newest_jobs(keepers, typed, keeper);
    say_choice(jobs, typed);
    return json_incref(json_array_get(jobs, 0));
}

void scheduled_warn_of_namesake(const GPtrArray *keepers, const char *number, const char *ids)
{
    struct keeper *keeper;
    const bool may_mislead = ids && !scheduler_ids_match(ids, number);
    json_auto_t *jobs = may_mislead ? newest_jobs(keepers, number, &keeper) : NULL;
    if (jobs)
        say("taking perfd's job %s; for the batch job of that number, write %s:%s", number,
            text_or(json_array_get(jobs, 0), "scheduler", ""), number);
}
