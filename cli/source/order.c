#include "cli/source/order.h"

#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/table.h"
#include "cli/source/connection.h"
#include "cli/source/source.h"

/* For the daemon to check the order, and to answer once it has stopped waiting. */
#define ANSWER_MS 30000

json_t *order_ask(const struct order *order, struct source *source, struct error *err)
{
    const char *id;
    struct connection *connection = source_daemon(source, &id, err);
    if (!connection)
        return NULL;
    json_object_set_new(order->body, "job", json_string(id));
    if (order->timeout_s > 0)
        json_object_set_new(order->body, "timeout_s", json_real(order->timeout_s));
    connection_set_timeout(connection, (int)MIN(order->timeout_s * 1000 + ANSWER_MS, INT_MAX));
    return connection_upload(connection, order->request, order->body, order->payload, err);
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

void order_print(const struct order *order, const json_t *result, FILE *out,
                 enum output_format format)
{
    if (format == OUTPUT_TEXT) {
        order->print_text(out, result);
    } else if (format == OUTPUT_CSV) {
        print_csv(out, result);
    } else {
        output_json_value(out, result);
        fputc('\n', out);
    }
    fflush(out);
}

json_t *order_send(const struct order *order, FILE *out, enum output_format format)
{
    struct error err;
    struct source *source = source_open(order->job, &err);
    json_t *result = source ? order_ask(order, source, &err) : NULL;
    source_close(source);
    json_decref(order->body);
    if (result)
        order_print(order, result, out, format);
    else
        fail(&err);
    return result;
}

const char *order_why_pending(const json_t *outcome)
{
    return text_is(outcome, "outcome", "stopped")   ? "stopped"
           : text_is(outcome, "outcome", "cut_off") ? "host lost"
                                                    : "no answer";
}

void order_say_pending(const json_t *result, const char *what)
{
    const json_t *outcomes = json_object_get(result, "outcomes");
    for (size_t i = 0; i < json_array_size(outcomes); i++) {
        const json_t *outcome = json_array_get(outcomes, i);
        const char *ranks = text_or(outcome, "ranks_text", "");
        if (text_is(outcome, "outcome", "stopped") || text_is(outcome, "outcome", "silent") ||
            text_is(outcome, "outcome", "cut_off"))
            say("%s is not yet in force on %s (%s); it stays pending", what, ranks,
                order_why_pending(outcome));
        else if (text_is(outcome, "outcome", "replaced"))
            say("%s is not in force on %s: a later one was made meanwhile", what, ranks);
    }
}

bool order_read_timeout(const char *text, double *seconds)
{
    return arguments_time("timeout", text, seconds);
}
