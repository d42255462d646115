#include "lib/store/job_choice.h"

#include <inttypes.h>

#include "lib/base/fields.h"
#include "lib/base/text.h"
#include "lib/store/catalog.h"
#include "lib/wire/scheduler.h"

#define STATES_BYTES_MAX 200

bool job_choice_states(const char *text, unsigned *states, struct error *err)
{
    g_autofree char *lower = g_ascii_strdown(text, (gssize)strnlen(text, STATES_BYTES_MAX));
    g_auto(GStrv) names = g_strsplit(*lower ? lower : " ", ",", 0);
    for (char **name = names; *name; name++) {
        const enum job_state state = job_state_named(g_strstrip(*name));
        if (state == JOB_IMPORTED || strcmp(job_state_name(state), *name) != 0)
            return error_set(err, ERROR_INVALID,
                             "unknown state \"%s\"; the states are running, finished, failed and "
                             "killed",
                             *name);
        *states |= 1u << state;
    }
    return true;
}

static bool has_type(const json_t *options, const char *key, bool is_text, struct error *err)
{
    const json_t *value = json_object_get(options, key);
    const bool fits =
        is_text ? json_is_string(value) : json_is_number(value) && json_number_value(value) >= 0;
    return fits || !value || json_is_null(value) ||
           error_set(err, ERROR_INVALID, "\"%s\" must be %s", key,
                     is_text ? "a string" : "a number that is not negative");
}

bool job_choice_read(struct job_choice *choice, const json_t *options, struct error *err)
{
    const char *states = text_at(options, "state"), *before = text_at(options, "before");
    if (!has_type(options, "state", true, err) || !has_type(options, "command", true, err) ||
        !has_type(options, "scheduled", true, err) || !has_type(options, "before", true, err) ||
        !has_type(options, "since", false, err) || !has_type(options, "until", false, err) ||
        !has_type(options, "limit", false, err))
        return false;
    const double limit = json_number_value(json_object_get(options, "limit"));
    *choice = (struct job_choice){
        .command = text_at(options, "command"),
        .scheduled = text_at(options, "scheduled"),
        .since_s = json_number_value(json_object_get(options, "since")),
        .until_s = json_number_value(json_object_get(options, "until")),
        .before = shelf_parse_id(before),
        .limit = (uint32_t)MIN(limit, UINT32_MAX),
    };
    if (before && !choice->before)
        return error_set(err, ERROR_INVALID, "\"before\" must be a job id");
    return !states || job_choice_states(states, &choice->states, err);
}

static json_t *states_json(unsigned states)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (enum job_state state = JOB_RUNNING; state <= JOB_IMPORTED; state++)
        if (states >> state & 1)
            g_string_append_printf(names, "%s%s", names->len ? "," : "", job_state_name(state));
    return states ? json_string(names->str) : NULL;
}

json_t *job_choice_json(const struct job_choice *choice)
{
    return json_pack("{so* so so sf sf so* sI}", "state", states_json(choice->states), "command",
                     text_json(choice->command), "scheduled", text_json(choice->scheduled), "since",
                     choice->since_s, "until", choice->until_s, "before",
                     choice->before ? json_sprintf("%" PRIu64, choice->before) : NULL, "limit",
                     (json_int_t)choice->limit);
}

static bool takes(const struct job_choice *choice, uint64_t id, enum job_state state,
                  double start_s, double end_s, const char *scheduler_ids)
{
    return (!choice->before || id < choice->before) &&
           (!choice->states || choice->states >> state & 1) &&
           (!choice->since_s || state == JOB_RUNNING || end_s >= choice->since_s) &&
           (!choice->until_s || start_s <= choice->until_s) &&
           (!choice->scheduled || scheduler_ids_match(scheduler_ids, choice->scheduled));
}

bool job_choice_takes(const struct job_choice *choice, const json_t *summary)
{
    const double start_s = number_at(summary, "start_time");
    return takes(choice, shelf_parse_id(text_at(summary, "id")),
                 job_state_named(text_at(summary, "state")), start_s,
                 start_s + fmax(number_at(summary, "wall_s"), 0),
                 text_at(summary, "scheduler_ids")) &&
           (!choice->command || strstr(text_or(summary, "command", ""), choice->command));
}

bool job_choice_takes_row(const struct job_choice *choice, struct shelf shelf,
                          const struct index_row *row)
{
    if (!takes(choice, row->id, row->state, (double)row->start_ms / 1000,
               (double)row->end_ms / 1000, row->scheduler_ids))
        return false;
    if (!choice->command || strstr(row->command, choice->command))
        return true;
    json_auto_t *summary = row->is_cut ? catalog_summary(shelf, row->id) : NULL;
    return strstr(text_or(summary, "command", ""), choice->command);
}
