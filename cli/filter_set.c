#include "cli/filter_set.h"

#include <stdlib.h>

#include "cli/command.h"
#include "cli/connection.h"
#include "cli/fields.h"
#include "cli/source.h"
#include "cli/table.h"
#include "cli/units.h"
#include "lib/base/text.h"

/* For the daemon to check the filter, and to answer once it has stopped waiting. */
#define ANSWER_MS 30000

static json_t *ask(const struct filter_change *change, struct source *source, struct error *err)
{
    const char *id;
    struct connection *connection = source_daemon(source, &id, err);
    if (!connection)
        return NULL;
    json_auto_t *request = json_pack("{ss so so}", "job", id, "name", text_json(change->name),
                                     "ranks", text_json(change->ranks));
    if (change->timeout_s > 0)
        json_object_set_new(request, "timeout_s", json_real(change->timeout_s));
    connection_set_timeout(connection, (int)MIN(change->timeout_s * 1000 + ANSWER_MS, INT_MAX));
    g_autoptr(GBytes) text = change->text ? g_bytes_new_static(change->text, change->size) : NULL;
    return connection_upload(connection, text ? "filter.set" : "filter.clear", request, text, err);
}

static void print_text(FILE *out, const json_t *result)
{
    const json_t *applied = json_array_get(json_object_get(result, "outcomes"), 0);
    struct word what = flag_at(result, "cleared")
                           ? format_word("no filter")
                           : format_plural(number_at(result, "rules"), "rule");
    g_autofree char *head = g_strdup_printf("job %s: version %lld (%s)", text_or(result, "id", "-"),
                                            integer_at(result, "version"), what.text);
    if (text_is(applied, "outcome", "applied"))
        output_line(out, "%s is in force on %s", head, text_or(applied, "ranks_text", ""));
    else if (!applied)
        output_line(out, "%s is set; processes will get it as they start", head);
}

static void print_csv(FILE *out, const json_t *result)
{
    static const char *const result_keys[] = {"id", "version", NULL};
    static const char *const keys[] = {"outcome", "ranks_text", "processes", "reason", NULL};
    const json_t *outcomes = json_object_get(result, "outcomes");
    struct table *table = table_create(out, OUTPUT_CSV);
    table_columns(table, result_keys);
    table_columns(table, keys);
    for (size_t i = 0; i < json_array_size(outcomes); i++) {
        table_values(table, result, result_keys);
        table_values(table, json_array_get(outcomes, i), keys);
    }
    table_finish(table);
}

static void say_failure(const json_t *outcome, long long version)
{
    const char *ranks = text_or(outcome, "ranks_text", "");
    if (text_is(outcome, "outcome", "refused"))
        say("%s refused version %lld, and nothing changed there: %s", ranks, version,
            text_or(outcome, "reason", "no reason was given"));
    else if (text_is(outcome, "outcome", "replaced"))
        say("version %lld never came into force on %s: a later one was set meanwhile", version,
            ranks);
    else if (!text_is(outcome, "outcome", "applied"))
        say("version %lld is not yet in force on %s (%s); it stays pending, see perfctl filter "
            "show",
            version, ranks, text_is(outcome, "outcome", "stopped") ? "stopped" : "no answer");
}

int filter_change_apply(const struct filter_change *change, FILE *out, enum output_format format)
{
    struct error err;
    struct source *source = source_open(change->job, &err);
    json_auto_t *result = source ? ask(change, source, &err) : NULL;
    source_close(source);
    if (!result)
        return fail(&err);
    if (format == OUTPUT_TEXT) {
        print_text(out, result);
    } else if (format == OUTPUT_CSV) {
        print_csv(out, result);
    } else {
        output_json_value(out, result);
        fputc('\n', out);
    }
    fflush(out);
    const json_t *outcomes = json_object_get(result, "outcomes");
    for (size_t i = 0; i < json_array_size(outcomes); i++)
        say_failure(json_array_get(outcomes, i), integer_at(result, "version"));
    return flag_at(result, "complete") ? EXIT_SUCCESS : EXIT_FAILURE;
}
