/* Giving a running job an order, and printing which ranks have applied it. */
#ifndef PERFD_CLI_SOURCE_ORDER_H
#define PERFD_CLI_SOURCE_ORDER_H

#include <glib.h>

#include "cli/base/output.h"
#include "lib/base/error.h"

struct source;

struct order {
    const char *job; /* NULL for the latest */
    const char *request;
    json_t *body;     /* "job" and "timeout_s" are added */
    GBytes *payload;  /* or NULL */
    double timeout_s; /* 0 for the daemon's default */
    void (*print_text)(FILE *out, const json_t *result);
};

/* Returns the result that it has printed, or NULL after saying why there is none. Takes the body.
 */
json_t *order_send(const struct order *order, FILE *out, enum output_format format);

/* Its two halves, for a command that has more to do in between. */
json_t *order_ask(const struct order *order, struct source *source, struct error *err);
void order_print(const struct order *order, const json_t *result, FILE *out,
                 enum output_format format);

/* Name the ranks on which `what`, such as "the switch", is not in force. `result` may be NULL. */
void order_say_pending(const json_t *result, const char *what);

/* "stopped", "host lost" or "no answer". */
const char *order_why_pending(const json_t *outcome);

#define ORDER_TIMEOUT_ENTRY(text)                                                                  \
    {                                                                                              \
        "timeout", 0, 0, G_OPTION_ARG_FILENAME, text, "how long to wait for a rank (3s)", "TIME"   \
    }

/* `text` may be NULL. False after saying what is wrong. */
bool order_read_timeout(const char *text, double *seconds);

#endif
