#include "cli/views/tail_text.h"

#include <glib.h>
#include <limits.h>

#include "cli/base/fields.h"
#include "cli/base/table.h"
#include "lib/base/units.h"

#define INDENT_MAX 24 /* levels */
#define OPEN_SHOWN 8

static const struct {
    const char *event;
    const char *words; /* before its name, if it has one */
    const char *peer;  /* before the peer's rank */
} phrases[] = {
    {"on", "trace begins", NULL},
    {"off", "trace ends", NULL},
    {"enter", "> ", NULL},
    {"leave", "< ", NULL},
    {"send", "send", " to"},
    {"receive", "receive", " from"},
    {"receive_posted", "receive posted", NULL},
    {"send_done", "send done", NULL},
    {"cancelled", "cancelled", NULL},
    {"collective_posted", "collective posted", NULL},
    {"collective_begin", "collective begins", NULL},
    {"one_sided", "", " at"},
    {NULL, "", NULL},
};

static const struct {
    const char *key;
    const char *words;
} remarks[] = {
    {"continued", "entered earlier"},
    {"cut", "still open"},
    {"withdrawn", "goes on elsewhere"},
    {"rewound", "rewound"},
};

static void append_integer(GString *text, const json_t *event, const char *key, const char *before)
{
    if (json_is_integer(json_object_get(event, key)))
        g_string_append_printf(text, "%s%lld", before, integer_at(event, key));
}

static void append_bytes(GString *text, const json_t *event, const char *key, const char *after)
{
    if (*after ? number_at(event, key) > 0 : !isnan(number_at(event, key)))
        g_string_append_printf(text, ", %s%s", format_bytes(number_at(event, key)).text, after);
}

static void append_details(GString *text, const json_t *event)
{
    append_integer(text, event, "number", " #");
    append_integer(text, event, "root", ", root ");
    append_integer(text, event, "tag", ", tag ");
    append_bytes(text, event, "bytes", "");
    append_bytes(text, event, "bytes_sent", " sent");
    append_bytes(text, event, "bytes_received", " received");
    if (text_at(event, "comm"))
        g_string_append_printf(text, ", on %s", text_at(event, "comm"));
    else if (integer_at(event, "comm_size"))
        g_string_append_printf(text, ", among %s",
                               format_plural(number_at(event, "comm_size"), "rank").text);
    append_integer(text, event, "request", ", request ");
    if (text_is(event, "event", "value"))
        g_string_append_printf(text, " = %s", format_number(number_at(event, "value")).text);
    if (integer_at(event, "lost_events"))
        g_string_append_printf(text, ": %s lost",
                               format_plural(number_at(event, "lost_events"), "event").text);
    for (size_t i = 0; i < G_N_ELEMENTS(remarks); i++)
        if (flag_at(event, remarks[i].key))
            g_string_append_printf(text, " (%s)", remarks[i].words);
}

static char *phrase_event(const json_t *event, long long least_depth)
{
    size_t i = 0;
    while (phrases[i].event && !text_is(event, "event", phrases[i].event))
        i++;
    const int indent = (int)CLAMP(integer_at(event, "depth") - least_depth, 0, INDENT_MAX);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%*s%s%s", 2 * indent, "", phrases[i].words, text_or(event, "name", ""));
    if (phrases[i].peer && !isnan(number_at(event, "peer")))
        g_string_append_printf(text, "%s rank %lld", phrases[i].peer, integer_at(event, "peer"));
    append_details(text, event);
    return g_string_free(text, FALSE);
}

static bool has_same(const json_t *a, const json_t *b, const char *key)
{
    return json_equal(json_object_get(a, key), json_object_get(b, key));
}

static bool varies(const json_t *rows, const char *key)
{
    for (size_t i = 1; i < json_array_size(rows); i++)
        if (!has_same(json_array_get(rows, 0), json_array_get(rows, i), key))
            return true;
    return false;
}

/* A deep stack would push the events off the screen. */
static long long least_depth_of(const json_t *events)
{
    long long least = LLONG_MAX;
    for (size_t i = 0; i < json_array_size(events); i++)
        if (!json_is_null(json_object_get(json_array_get(events, i), "thread")))
            least = MIN(least, integer_at(json_array_get(events, i), "depth"));
    return least;
}

static void print_events(const json_t *events, bool shows_pids)
{
    const long long least_depth = least_depth_of(events);
    struct table *table = table_create(stdout, OUTPUT_TEXT);
    table_column(table, "TIME", TABLE_RIGHT);
    if (shows_pids)
        table_column(table, "PID", TABLE_RIGHT);
    table_column(table, "THREAD", TABLE_RIGHT);
    table_column(table, "TOOK", TABLE_RIGHT);
    table_column(table, "EVENT", TABLE_LEFT);
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        const double duration_s = number_at(event, "duration_s");
        g_autofree char *phrase = phrase_event(event, least_depth);
        table_textf(table, "%.6f s", number_at(event, "time_s"));
        if (shows_pids)
            table_value(table, json_object_get(event, "pid"));
        table_value(table, json_object_get(event, "thread"));
        table_text(table, isnan(duration_s) ? "" : format_seconds(duration_s).text);
        table_text(table, phrase);
    }
    table_finish(table);
}

static void print_thread(const json_t *thread, bool shows_pids)
{
    const json_t *open = json_object_get(thread, "open");
    const size_t depth = json_array_size(open), first = depth - MIN(depth, OPEN_SHOWN);
    if (!depth && !integer_at(thread, "lost_events"))
        return;
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "At %.6f s thread %lld", number_at(thread, "end_s"),
                    integer_at(thread, "thread"));
    if (shows_pids)
        append_integer(line, thread, "pid", " of pid ");
    g_string_append(line, !depth ? " was in no region" : first ? " was in ... > " : " was in ");
    for (size_t i = first; i < depth; i++)
        g_string_append_printf(line, "%s%s", i > first ? " > " : "",
                               json_string_value(json_array_get(open, i)));
    if (integer_at(thread, "lost_events"))
        g_string_append_printf(line, "; then %s lost",
                               format_plural(number_at(thread, "lost_events"), "event").text);
    output_line(stdout, "%s", line->str);
}

static json_t *rows_of_rank(const json_t *rows, const json_t *like)
{
    json_t *chosen = json_array();
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (has_same(json_array_get(rows, i), like, "rank"))
            json_array_append(chosen, json_array_get(rows, i));
    return chosen;
}

static void print_rank(const json_t *result, const json_t *first_thread)
{
    json_auto_t *threads = rows_of_rank(json_object_get(result, "threads"), first_thread);
    json_auto_t *events = rows_of_rank(json_object_get(result, "events"), first_thread);
    const bool shows_pids = varies(threads, "pid");
    g_autoptr(GString) heading = g_string_new(NULL);
    append_integer(heading, first_thread, "rank", "rank ");
    if (!shows_pids)
        append_integer(heading, first_thread, "pid", heading->len ? ", pid " : "pid ");
    printf("%s%sthe last %s\n", heading->str, heading->len ? ": " : "",
           format_plural((double)json_array_size(events), "event").text);
    print_events(events, shows_pids);
    for (size_t i = 0; i < json_array_size(threads); i++)
        print_thread(json_array_get(threads, i), shows_pids);
}

void tail_print_text(const json_t *result, bool has_chosen_ranks)
{
    const json_t *threads = json_object_get(result, "threads");
    const json_t *traced = json_object_get(result, "traced");
    g_autoptr(GHashTable) printed = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < json_array_size(threads); i++) {
        const json_t *thread = json_array_get(threads, i);
        const bool has_rank = !isnan(number_at(thread, "rank"));
        if (!g_hash_table_add(printed, GSIZE_TO_POINTER(integer_at(thread, "rank") + has_rank)))
            continue;
        if (i > 0)
            putchar('\n');
        print_rank(result, thread);
    }
    if (!json_array_size(threads))
        puts("The trace has no events yet.");
    else if (!has_chosen_ranks && json_array_size(json_object_get(traced, "ranks")) > 1)
        printf("\nThe trace has %s; --rank picks some.\n", text_or(traced, "ranks_text", ""));
}
