#include "cli/admin/job_options.h"

#include <math.h>

#include "lib/wire/settings.h"

#define DATE_FORMAT "%Y-%m-%d"

static char *day_text(int days_ago)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autoptr(GDateTime) day = g_date_time_add_days(now, -days_ago);
    return g_date_time_format(day, DATE_FORMAT);
}

static bool has_form(const char *text, const char *pattern)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* Fills in what GLib's ISO 8601 lacks. A day alone is its first or its last instant. */
static char *whole_time(const char *text, bool is_end)
{
    const bool is_today = strcmp(text, "TODAY") == 0;
    if (is_today || strcmp(text, "YESTERDAY") == 0) {
        g_autofree char *day = day_text(!is_today);
        return whole_time(day, is_end);
    }
    if (has_form(text, "^\\d\\d?:\\d\\d(:\\d\\d)?$")) {
        g_autofree char *day = day_text(0);
        g_autofree char *dated = g_strconcat(day, text[1] == ':' ? "T0" : "T", text, NULL);
        return whole_time(dated, is_end);
    }
    if (has_form(text, "^\\d{4}-\\d\\d-\\d\\d$"))
        return g_strconcat(text, is_end ? "T23:59:59.999" : "T00:00:00", NULL);
    return g_strconcat(text, has_form(text, "[T ]\\d\\d:\\d\\d$") ? ":00" : "", NULL);
}

/* A bare number could be a year, or seconds since the epoch, so it is refused. */
static bool read_time(const char *option, const char *given, bool is_end, double *seconds,
                      struct error *err)
{
    uint64_t ago_ns;
    if (!given)
        return true;
    g_autofree char *text = g_strstrip(g_ascii_strup(given, -1));
    g_autofree char *whole = whole_time(text, is_end);
    g_autoptr(GTimeZone) zone = g_time_zone_new_local();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(whole, zone);
    if (time)
        *seconds = (double)g_date_time_to_unix(time) + g_date_time_get_microsecond(time) / 1e6;
    else if (has_form(text, "[A-Z]$") && parse_duration(text, &ago_ns))
        *seconds = (double)g_get_real_time() / 1e6 - (double)ago_ns / 1e9;
    else
        return error_set(err, ERROR_INVALID,
                         "--%s takes a time such as 12h, 30d, yesterday, 2026-12-24 or "
                         "\"2026-12-24 18:00\", not \"%.100s\"",
                         option, given);
    *seconds = fmax(*seconds, 1);
    return true;
}

bool job_options_read(const struct job_options *options, struct job_choice *choice,
                      struct error *err)
{
    *choice = (struct job_choice){.command = options->command, .scheduled = options->scheduled};
    if (options->scheduled && !options->scheduled[0])
        return error_set(err, ERROR_INVALID, "--scheduler-id takes the id of a batch job");
    if (options->command && (!options->command[0] || !g_utf8_validate(options->command, -1, NULL)))
        return error_set(err, ERROR_INVALID, "--command takes a part of a command line, in UTF-8");
    if ((options->state && !job_choice_states(options->state, &choice->states, err)) ||
        !read_time("since", options->since, false, &choice->since_s, err) ||
        !read_time("until", options->until, true, &choice->until_s, err))
        return false;
    return !choice->until_s || choice->since_s <= choice->until_s ||
           error_set(err, ERROR_INVALID, "--since %.100s is later than --until %.100s",
                     options->since, options->until);
}

bool job_options_narrow(const struct job_options *options)
{
    return options->command || options->scheduled || options->state || options->since ||
           options->until;
}

void job_options_clear(struct job_options *options)
{
    g_free(options->command);
    g_free(options->scheduled);
    g_free(options->state);
    g_free(options->since);
    g_free(options->until);
}

struct word job_time_text(double seconds)
{
    g_autoptr(GDateTime) time =
        fabs(seconds) < 1e15 ? g_date_time_new_from_unix_local((int64_t)seconds) : NULL;
    g_autofree char *text = time ? g_date_time_format(time, DATE_FORMAT " %H:%M:%S") : NULL;
    return format_word("%s", text ? text : "-");
}
