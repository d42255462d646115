#include "cli/filter/filter_set.h"

#include <stdlib.h>

#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/source/connection.h"
#include "cli/source/order.h"
#include "cli/source/source.h"
#include "lib/base/text.h"
#include "lib/base/units.h"

#define WARNINGS_MAX 10

/* The new version as filter show has it, or NULL. */
static json_t *ask_effect(const struct filter_change *change, const json_t *result)
{
    const char *id;
    struct error err;
    struct source *source = source_open(change->job ? change->job : text_at(result, "id"), &err);
    struct connection *connection = source ? source_daemon(source, &id, &err) : NULL;
    json_auto_t *request = connection ? json_pack("{ss}", "job", id) : NULL;
    json_auto_t *shown =
        request ? connection_upload(connection, "filter.show", request, NULL, &err) : NULL;
    source_close(source);
    const json_t *filters = json_object_get(shown, "filters");
    for (size_t i = 0; i < json_array_size(filters); i++)
        if (integer_at(json_array_get(filters, i), "version") == integer_at(result, "version"))
            return json_incref(json_array_get(filters, i));
    return NULL;
}

static void say_effect(const json_t *filter)
{
    const json_t *rules = json_object_get(filter, "rules"),
                 *recording = json_object_get(filter, "recording");
    const char *off = text_at(json_object_get(recording, "off"), "ranks_text");
    if (off)
        say("recording is now off on %s, until a global_start rule is met or the filter changes",
            off);
    for (size_t i = 0, said = 0; i < json_array_size(rules) && said < WARNINGS_MAX; i++) {
        const json_t *rule = json_array_get(rules, i);
        if (text_at(rule, "note") && !text_is(rule, "action", "select")) {
            say("%s:%lld: warning: %s", text_or(filter, "name", ""), integer_at(rule, "line"),
                text_at(rule, "note"));
            said++;
        }
    }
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
            version, ranks, order_why_pending(outcome));
}

int filter_change_apply(const struct filter_change *change, FILE *out, enum output_format format)
{
    g_autoptr(GBytes) text = change->text ? g_bytes_new_static(change->text, change->size) : NULL;
    const struct order order = {
        .job = change->job,
        .request = text ? "filter.set" : "filter.clear",
        .body = json_pack("{so so}", "name", text_json(change->name), "ranks",
                          text_json(change->ranks)),
        .payload = text,
        .timeout_s = change->timeout_s,
        .print_text = print_text,
    };
    json_auto_t *result = order_send(&order, out, format);
    if (!result)
        return EXIT_FAILURE;
    const json_t *outcomes = json_object_get(result, "outcomes");
    for (size_t i = 0; i < json_array_size(outcomes); i++)
        say_failure(json_array_get(outcomes, i), integer_at(result, "version"));
    json_auto_t *effect = change->has_switches ? ask_effect(change, result) : NULL;
    say_effect(effect);
    return flag_at(result, "complete") ? EXIT_SUCCESS : EXIT_FAILURE;
}
