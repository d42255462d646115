#include "cli/base/filter_phrases.h"

#include <glib.h>

#include "cli/base/fields.h"
#include "cli/base/output.h"
#include "lib/base/units.h"

#define FILTERS_NOTED 3

static void append_tenure(GString *line, const json_t *filter, const json_t *job)
{
    bool runs = text_is(job, "state", "running");
    if (isnan(number_at(filter, "since_s"))) {
        g_string_append(line,
                        text_is(filter, "state", "pending") ? "not yet applied" : "never applied");
        return;
    }
    g_string_append_printf(
        line, "%son %s from %s", runs && text_is(filter, "state", "in_force") ? "in force " : "",
        text_or(filter, "ranks_text", ""),
        integer_at(filter, "version") ? format_seconds(number_at(filter, "since_s")).text
                                      : "the start");
    if (!isnan(number_at(filter, "until_s")))
        g_string_append_printf(line, " to %s", format_seconds(number_at(filter, "until_s")).text);
    else if (!runs)
        g_string_append(line, " to the end");
}

char *phrase_filter(const json_t *filter, const json_t *job)
{
    GString *line = g_string_new(NULL);
    const char *name =
        flag_at(filter, "cleared") ? "no filter" : text_or(filter, "name", "unnamed");
    bool is_bare = name[0] != '(';
    g_string_printf(line, "version %lld %s%s%s: ", integer_at(filter, "version"),
                    is_bare ? "(" : "", name, is_bare ? ")" : "");
    append_tenure(line, filter, job);
    return g_string_free(line, FALSE);
}

char *phrase_recording(const json_t *filter, const json_t *job)
{
    const json_t *recording = json_object_get(filter, "recording");
    if (!json_is_object(recording))
        return NULL;
    double on_s = number_at(recording, "first_on_s"), off_s = number_at(recording, "last_off_s");
    const char *off = text_at(json_object_get(recording, "off"), "ranks_text");
    GString *line = g_string_new("recording");
    if (isnan(on_s) && isnan(off_s))
        g_string_append(line, text_is(job, "state", "running") && off
                                  ? " waits for global_start"
                                  : " never came on, as global_start was not reached");
    if (!isnan(on_s))
        g_string_append_printf(line, " first came on at %s", format_seconds(on_s).text);
    if (!isnan(off_s))
        g_string_append_printf(line, "%s last went off at %s", isnan(on_s) ? "" : " and",
                               format_seconds(off_s).text);
    if (off)
        g_string_append_printf(line, "; it %s off on %s",
                               text_is(job, "state", "running") ? "is" : "ended", off);
    return g_string_free(line, FALSE);
}

bool had_recording_off(const json_t *result)
{
    const json_t *filters = json_object_get(result, "filters");
    for (size_t i = 0; i < json_array_size(filters); i++)
        if (json_is_object(json_object_get(json_array_get(filters, i), "recording")))
            return true;
    return false;
}

static void print_recorded_time(FILE *out, const char *prefix, const json_t *times)
{
    double on_s = number_at(times, "on_s"), whole_s = on_s + number_at(times, "off_s");
    double processes = number_at(times, "processes");
    output_line(out, "%sfilter: recording was on for %s of %s (%s)%s", prefix,
                format_seconds(on_s / processes).text, format_seconds(whole_s / processes).text,
                format_share(on_s / whole_s).text,
                processes > 1 ? ", as a mean of the processes" : "");
}

void print_filter_notes(FILE *out, const char *prefix, const json_t *result)
{
    const json_t *filters = json_object_get(result, "filters"),
                 *job = json_object_get(result, "job");
    size_t count = json_array_size(filters), first = count - MIN(count, FILTERS_NOTED);
    if (first)
        output_line(out, "%sfilter: %s, which perfctl filter show lists", prefix,
                    format_plural((double)first, "earlier version").text);
    for (size_t i = first; i < count; i++) {
        g_autofree char *tenure = phrase_filter(json_array_get(filters, i), job);
        g_autofree char *recording = phrase_recording(json_array_get(filters, i), job);
        output_line(out, "%sfilter %s", prefix, tenure);
        if (recording)
            output_line(out, "%s  %s", prefix, recording);
    }
    if (json_is_object(json_object_get(result, "recording")))
        print_recorded_time(out, prefix, json_object_get(result, "recording"));
    if (had_recording_off(result))
        output_line(out,
                    "%sfilter: the figures lack the calls that began while recording was off; "
                    "shares are of the whole time",
                    prefix);
}
