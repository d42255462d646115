#include <glib.h>

#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/phrases.h"
#include "cli/base/table.h"
#include "cli/source/view.h"

/* Where a group's members wait for different things: how many of them, and how much of each. */
#define CALLS_SHOWN 12
#define WAITS_SHOWN 3

static const struct {
    const char *operation;
    const char *verb;
    const char *peer; /* what comes before the peer */
} operations[] = {
    {"send", "send", " to "},
    {"receive", "receive", " from "},
    {"collective", "collective", ", root "},
    {"one_sided", "one-sided access", " to "},
    {"file", "file access", " with "},
};

static void append_operation(GString *text, const json_t *wait)
{
    size_t i = 0;
    while (i + 1 < G_N_ELEMENTS(operations) && !text_is(wait, "operation", operations[i].operation))
        i++;
    g_string_append(text, operations[i].verb);
    if (integer_at(wait, "collective"))
        g_string_append_printf(text, " #%lld", integer_at(wait, "collective"));
    if (text_at(wait, "posted_by"))
        g_string_append_printf(text, " (%s)", text_at(wait, "posted_by"));
    if (text_is(wait, "peer", "any"))
        g_string_append_printf(text, "%sany rank", operations[i].peer);
    else if (!isnan(number_at(wait, "peer")))
        g_string_append_printf(text, "%srank %lld", operations[i].peer, integer_at(wait, "peer"));
}

static void append_wait(GString *text, const json_t *wait)
{
    append_operation(text, wait);
    if (text_is(wait, "tag", "any"))
        g_string_append(text, ", any tag");
    else if (!isnan(number_at(wait, "tag")))
        g_string_append_printf(text, ", tag %lld", integer_at(wait, "tag"));
    const char *name = text_at(wait, "comm");
    const char *members = text_at(wait, "comm_members");
    if (name || members)
        g_string_append_printf(text, ", on %s", name ? name : "a communicator");
    if (members && !text_is(wait, "comm", "WORLD"))
        g_string_append_printf(text, " of ranks %.40s%s", members,
                               strlen(members) > 40 ? "..." : "");
}

/* A line for each thing waited for, of which the first begins with `label`. */
static void print_waits(const json_t *call, int indent, const char *label, long long limit)
{
    const json_t *waits = json_object_get(call, "waits");
    long long shown = MIN((long long)json_array_size(waits), limit);
    long long hidden = integer_at(call, "waits_total") - shown;
    for (long long i = 0; i < shown; i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        append_wait(text, json_array_get(waits, (size_t)i));
        if (i + 1 == shown && hidden > 0)
            g_string_append_printf(text, "; and %lld more", hidden);
        output_line(stdout, "%*s%s", indent + (int)strlen(label), i ? "" : label, text->str);
    }
}

static void print_calls(const json_t *group, int indent)
{
    const json_t *calls = json_object_get(group, "waiting");
    size_t count = json_array_size(calls);
    for (size_t i = 0; i < MIN(count, CALLS_SHOWN); i++) {
        const json_t *call = json_array_get(calls, i);
        const char *ranks = text_or(call, "ranks_text", "");
        bool is_whole_group = count == 1 && text_is(group, "ranks_text", ranks);
        g_autofree char *label = is_whole_group ? g_strdup("") : g_strconcat(ranks, ": ", NULL);
        print_waits(call, indent, label, count == 1 ? LLONG_MAX : WAITS_SHOWN);
    }
    if (count > CALLS_SHOWN)
        printf("%*sand %s; --rank picks some\n", indent, "",
               format_plural((double)(count - CALLS_SHOWN), "other").text);
}

static struct word phrase_open_time(const json_t *frame)
{
    struct word shortest = format_seconds(number_at(frame, "open_min_s"));
    struct word longest = format_seconds(number_at(frame, "open_max_s"));
    const char *bound = flag_at(frame, "open_at_least") ? ">" : "";
    if (isnan(number_at(frame, "open_max_s")))
        return format_word("untimed");
    if (strcmp(shortest.text, longest.text) == 0)
        return format_word("%s%s", bound, longest.text);
    if (isnan(number_at(frame, "open_min_s")))
        return format_word("untimed .. %s%s", bound, longest.text);
    return format_word("%s%s .. %s%s", bound, shortest.text, bound, longest.text);
}

static bool has_bounds(const json_t *groups)
{
    for (size_t i = 0; i < json_array_size(groups); i++)
        if (any_flag(json_object_get(json_array_get(groups, i), "frames"), "open_at_least"))
            return true;
    return false;
}

static int open_time_width(const json_t *groups)
{
    size_t width = 0;
    for (size_t group = 0; group < json_array_size(groups); group++) {
        const json_t *frames = json_object_get(json_array_get(groups, group), "frames");
        for (size_t i = 0; i < json_array_size(frames); i++)
            width = MAX(width, strlen(phrase_open_time(json_array_get(frames, i)).text));
    }
    return (int)width + 2;
}

/* Innermost first, as a debugger has it. */
static void print_frames(const json_t *group, int width)
{
    const json_t *frames = json_object_get(group, "frames");
    for (size_t i = json_array_size(frames); i-- > 0;) {
        const json_t *frame = json_array_get(frames, i);
        g_autofree char *site = phrase_site(json_object_get(frame, "site"));
        output_line(stdout, "%*s  %s%s%s", width, phrase_open_time(frame).text,
                    text_or(frame, "name", ""), site ? " from " : "", site ? site : "");
        if (i + 1 == json_array_size(frames))
            print_calls(group, width + 6);
        long long caller = i ? integer_at(json_array_get(frames, i - 1), "depth") : 0;
        long long skipped = integer_at(frame, "depth") - caller - 1;
        if (skipped > 0)
            printf("%*s  ... %s; --depth 0 shows all\n", width, "",
                   format_plural((double)skipped, "more frame").text);
    }
    if (json_array_size(frames) == 0)
        printf("%*s  (outside all regions)\n", width, "");
}

static void append_threads(GString *line, const json_t *group, const json_t *job)
{
    const json_t *threads = json_object_get(group, "threads");
    const json_t *first = json_array_get(threads, 0);
    bool ranks_are_threads = integer_at(job, "threads") <= integer_at(job, "ranks");
    if (json_array_size(threads) > 1 && !ranks_are_threads)
        g_string_append_printf(line, ", %s",
                               format_plural((double)json_array_size(threads), "thread").text);
    if (json_array_size(threads) > 1)
        return;
    if (integer_at(first, "pid"))
        g_string_append_printf(line, ", pid %lld", integer_at(first, "pid"));
    if (integer_at(first, "tid") && integer_at(first, "tid") != integer_at(first, "pid"))
        g_string_append_printf(line, ", tid %lld (%s)", integer_at(first, "tid"),
                               text_or(first, "thread_name", "unnamed"));
}

static void print_group_heading(const json_t *group, const json_t *job)
{
    g_autoptr(GString) line = g_string_new(text_or(group, "ranks_text", ""));
    if (integer_at(job, "steps") > 1)
        g_string_append_printf(line, " of step %lld", integer_at(group, "step"));
    append_threads(line, group, job);
    g_string_append_printf(line, ": %s", phrase_ending(group).text);
    bool is_lost = flag_at(group, "silent") || text_is(group, "state", "vanished");
    if (is_lost || !text_is(group, "state", "running"))
        g_string_append_printf(line, "%s at %s", is_lost ? ", last seen" : "",
                               format_seconds(number_at(group, "seen_at_s")).text);
    output_line(stdout, "%s", line->str);
}

static void print_text(const json_t *result, const json_t *request G_GNUC_UNUSED)
{
    const json_t *groups = json_object_get(result, "stacks");
    int width = open_time_width(groups);
    if (job_lacks(result, "history"))
        puts("A profile does not say where its threads were; perfctl report --tree has its calls.");
    for (size_t i = 0; i < json_array_size(groups); i++) {
        if (i > 0)
            putchar('\n');
        print_group_heading(json_array_get(groups, i), json_object_get(result, "job"));
        print_frames(json_array_get(groups, i), width);
    }
    if (any_positive(groups, "depth"))
        puts("\nThe innermost call comes first, after the time for which it has been open.");
    if (has_bounds(groups))
        puts(
            "Only some calls of a short region are timed, so > means at least; --exact times all.");
    if (json_array_size(json_object_get(result, "filters")))
        puts("A call that a filter dropped is on no stack, so a thread may be deeper than shown.");
}

static const char *const group_keys[] = {"ranks_text", "step",   "state",     "exit_status",
                                         "signal",     "silent", "seen_at_s", NULL};
static const char *const frame_keys[] = {"depth",      "name",          "kind", "open_min_s",
                                         "open_max_s", "open_at_least", NULL};
static const char *const site_keys[] = {"function", "file", "line", "module", "offset", NULL};

static void add_csv_line(struct table *table, size_t number, const json_t *group,
                         const json_t *frame)
{
    const json_t *calls = json_object_get(group, "waiting");
    bool is_innermost = integer_at(frame, "depth") == integer_at(group, "depth");
    table_integer(table, (long long)number);
    table_values(table, group, group_keys);
    table_integer(table, (long long)json_array_size(json_object_get(group, "threads")));
    table_values(table, frame, frame_keys);
    table_values(table, json_object_get(frame, "site"), site_keys);
    table_value(table, is_innermost && json_array_size(calls) ? calls : NULL);
}

static void print_csv(const json_t *result, const json_t *request G_GNUC_UNUSED)
{
    const json_t *groups = json_object_get(result, "stacks");
    struct table *table = table_create(stdout, OUTPUT_CSV);
    table_column(table, "group", TABLE_AUTO);
    table_columns(table, group_keys);
    table_column(table, "threads", TABLE_AUTO);
    table_columns(table, frame_keys);
    table_columns(table, site_keys);
    table_column(table, "waiting", TABLE_AUTO);
    for (size_t number = 0; number < json_array_size(groups); number++) {
        const json_t *group = json_array_get(groups, number);
        const json_t *frames = json_object_get(group, "frames");
        for (size_t i = 0; i < MAX(json_array_size(frames), 1); i++)
            add_csv_line(table, number, group, json_array_get(frames, i));
    }
    table_finish(table);
}

static const struct view_option options[] = {
    VIEW_OPTION_RANK,
    VIEW_OPTION_STEP,
    {"depth", "depth", VIEW_LIMIT, "N", "at most N frames of a stack (20 in text; 0 for all)", 20},
    {0},
};

static const struct view stacks = {
    .analysis = "stacks",
    .about =
        "Show the open regions of every thread, and what its MPI call waits for. Ranks in the\n"
        "same place are shown together. For a job that has ended, it is where they were last.\n",
    .examples = "  perfctl stacks               why the latest job hangs\n"
                "  perfctl stacks 42 --rank 3   where rank 3 of job 42 was when it was killed\n",
    .options = options,
    .print_text = print_text,
    .print_csv = print_csv,
};

int command_stacks(int argc G_GNUC_UNUSED, char **argv)
{
    return view_run(&stacks, argv);
}
