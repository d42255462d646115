#include "cli/base/phrases.h"

#include <glib.h>

#include "cli/base/fields.h"
#include "cli/base/output.h"

#define COMMAND_LENGTH_MAX 100

struct word phrase_job_state(const json_t *job)
{
    const char *state = text_or(job, "state", "unknown");
    if (integer_at(job, "signal"))
        return format_word("%s (%s)", state, format_signal(integer_at(job, "signal")).text);
    if (integer_at(job, "exit_status"))
        return format_word("%s (exit %lld)", state, integer_at(job, "exit_status"));
    return format_word("%s", state);
}

/* Time in MPI calls that a filter dropped counts as computing. */
struct word phrase_process_share(const json_t *process, const char *key)
{
    const double share = number_at(process, key);
    const char *bound = strcmp(key, "mpi_share") == 0 ? ">" : "<";
    return format_word("%s%s%s", !isnan(share) && flag_at(process, "mpi_filtered") ? bound : "",
                       !isnan(share) && flag_at(process, "mpi_estimated") ? "~" : "",
                       format_share(share).text);
}

struct word phrase_ending(const json_t *process)
{
    if (flag_at(process, "host_lost"))
        return format_word("host lost");
    if (flag_at(process, "silent"))
        return format_word("silent");
    if (text_is(process, "state", "exited") &&
        !json_is_integer(json_object_get(process, "exit_status")))
        return format_word("ended");
    if (text_is(process, "state", "exited"))
        return format_word("exit %lld", integer_at(process, "exit_status"));
    if (text_is(process, "state", "aborted"))
        return format_word("MPI_Abort(%lld)", integer_at(process, "exit_status"));
    if (text_is(process, "state", "signalled"))
        return format_signal(integer_at(process, "signal"));
    return format_word("%s", text_or(process, "state", "unknown"));
}

const char *phrase_cut(const char *at, const char *limit)
{
    for (const char *place = at; place != limit; place += at < limit ? 1 : -1)
        if (*place && strchr(" /:,", *place))
            return place;
    return at;
}

char *phrase_command(const json_t *job)
{
    const char *command = text_or(job, "command", "-");
    if (g_utf8_strlen(command, -1) <= COMMAND_LENGTH_MAX)
        return g_strdup(command);
    /* The launcher is at the start, and the program at the end. */
    glong length = g_utf8_strlen(command, -1);
    const char *gap = g_utf8_offset_to_pointer(command, COMMAND_LENGTH_MAX / 3);
    const char *end = g_utf8_offset_to_pointer(command, length - COMMAND_LENGTH_MAX * 2 / 3);
    gap = phrase_cut(gap, command);
    end = phrase_cut(end, strchr(end, '\0'));
    return g_strdup_printf("%.*s ... %s", (int)(gap - command), command, end + (*end == ' '));
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *phrase_site(const json_t *site)
{
    if (!json_is_object(site))
        return NULL;
    const char *function = text_at(site, "function");
    const char *file = text_at(site, "file");
    const char *module = base_name(text_or(site, "module", ""));
    g_autofree char *place =
        file && integer_at(site, "line")
            ? g_strdup_printf("%s:%lld", base_name(file), integer_at(site, "line"))
            : g_strdup_printf("%s%s0x%llx", module, *module ? "+" : "", integer_at(site, "offset"));
    return function ? g_strdup_printf("%s (%s)", function, place) : g_steal_pointer(&place);
}

static void append_selection(GString *line, const json_t *result, const json_t *request)
{
    const json_t *job = json_object_get(result, "job");
    double selected = number_at(result, "selected_ranks");
    if (text_at(request, "rank"))
        g_string_append_printf(line, "%s %s of ", selected > 1 ? "ranks" : "rank",
                               text_at(request, "rank"));
    else if (selected < number_at(job, "ranks") && !job_lacks(result, "ranks"))
        g_string_append_printf(line, "%s of ", format_count(selected).text);
    g_string_append(line, format_plural(number_at(job, "ranks"), "rank").text);
    if (integer_at(job, "steps") < 2)
        return;
    g_string_append(line, ", ");
    if (text_at(request, "step"))
        g_string_append_printf(line, "step %s of ", text_at(request, "step"));
    g_string_append(line, format_plural(number_at(job, "steps"), "step").text);
}

void print_heading(const json_t *result, const json_t *request)
{
    const json_t *job = json_object_get(result, "job");
    const json_t *window = json_object_get(result, "window");
    g_autofree char *command = phrase_command(job);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "job %s, %s, ", text_or(job, "id", "-"), phrase_job_state(job).text);
    append_selection(line, result, request);
    if (!isnan(number_at(job, "wall_s")))
        g_string_append_printf(
            line, ", %s%s",
            json_is_object(window)
                ? format_word("the last %s of ",
                              format_seconds(number_at(window, "covered_s")).text)
                      .text
                : "",
            format_seconds(number_at(job, "wall_s")).text);
    if (number_at(job, "age_s") > AGE_WORTH_TELLING_S)
        g_string_append_printf(line, ", as of %s ago",
                               format_seconds(number_at(job, "age_s")).text);
    if (text_at(job, "command") || !text_is(job, "state", "imported"))
        g_string_append_printf(line, ": %s", command);
    output_line(stdout, "%s", line->str);
    putchar('\n');
}

char *phrase_operand(const char *path)
{
    const char *at = path;
    while (g_ascii_isalnum(*at) || (*at && strchr("_-+./:,=@", *at)))
        at++;
    g_autofree char *word = *at ? g_shell_quote(path) : g_strdup(path);
    return g_strconcat(*path == '-' ? "./" : "", word, NULL);
}

void print_warnings(FILE *out, const char *prefix, const json_t *job)
{
    const json_t *warnings = json_object_get(job, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        if (json_is_string(json_array_get(warnings, i)))
            output_line(out, "%swarning: %s", prefix,
                        json_string_value(json_array_get(warnings, i)));
    /* Gaps in the trace are among the warnings, and leave the figures whole. */
    long long calls = integer_at(job, "dropped_events") -
                      integer_at(json_object_get(job, "trace"), "dropped_events");
    /* What an imported trace has lost are events, and its warnings say so. */
    if (calls > 0 && !text_is(job, "state", "imported"))
        output_line(out, "%swarning: the figures lack %s", prefix,
                    format_plural((double)calls, "dropped call").text);
}

void print_notes(FILE *out, const char *prefix, const json_t *result)
{
    const json_t *notes = json_object_get(result, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        output_line(out, "%s%s", prefix, json_string_value(json_array_get(notes, i)));
}

struct word phrase_calls(const json_t *row)
{
    if (text_is(row, "kind", "sample"))
        return (struct word){"sampled"};
    struct word calls = format_count(text_is(row, "kind", "root") ? NAN : number_at(row, "calls"));
    return isnan(number_at(row, "filtered_since_s")) ? calls : format_word("*%s", calls.text);
}

struct word phrase_rank_at(const json_t *row, const char *key)
{
    return isnan(number_at(row, key)) ? format_word("-")
                                      : format_word("%lld", integer_at(row, key));
}

struct word phrase_time(const json_t *row, const char *key)
{
    bool is_whole_root = text_is(row, "kind", "root") && strcmp(key, "inclusive_s") == 0;
    bool is_marked = (flag_at(row, "estimated") && !is_whole_root) ||
                     (flag_at(row, "exclusive_estimated") && g_str_has_prefix(key, "exclusive_"));
    double seconds = number_at(row, key);
    return format_word("%s%s", is_marked && !isnan(seconds) ? "~" : "",
                       format_seconds(seconds).text);
}

bool has_untimed_calls(const json_t *row)
{
    return flag_at(row, "exclusive_estimated") && !json_object_get(row, "estimated_s");
}
