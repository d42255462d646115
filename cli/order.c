#include "cli/order.h"

#include "cli/command.h"
#include "cli/connection.h"
#include "cli/source.h"
#include "cli/table.h"
#include "lib/wire/settings.h"

/* For the daemon to check the order, and to answer once it has stopped waiting. */
#define ANSWER_MS 30000

static json_t *ask(const struct order *order, struct source *source, struct error *err)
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

json_t *order_send(const struct order *order, FILE *out, enum output_format format)
{
    struct error err;
    struct source *source = source_open(order->job, &err);
    json_t *result = source ? ask(order, source, &err) : NULL;
    source_close(source);
    json_decref(order->body);
    if (!result) {
        fail(&err);
    } else if (format == OUTPUT_TEXT) {
        order->print_text(out, result);
    } else if (format == OUTPUT_CSV) {
        print_csv(out, result);
    } else {
        output_json_value(out, result);
        fputc('\n', out);
    }
    fflush(out);
    return result;
}

bool order_read_timeout(const char *text, double *seconds)
{
    uint64_t ns = 0;
    if (text && (!parse_duration(text, &ns) || ns == 0)) {
        say("--timeout takes a time above 0, such as 500ms, 10s or 5m, not \"%s\"", text);
        return false;
    }
    *seconds = (double)ns / 1e9;
    return true;
}
