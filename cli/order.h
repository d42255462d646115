/* Giving a running job an order, and printing which ranks have applied it. */
#ifndef PERFD_CLI_ORDER_H
#define PERFD_CLI_ORDER_H

#include <glib.h>

#include "cli/output.h"

struct order {
    const char *job; /* NULL for the latest */
    const char *request;
    json_t *body;     /* taken; "job" and "timeout_s" are added */
    GBytes *payload;  /* or NULL */
    double timeout_s; /* 0 for the daemon's default */
    void (*print_text)(FILE *out, const json_t *result);
};

/* Returns the result that it has printed, or NULL after saying why there is none. */
json_t *order_send(const struct order *order, FILE *out, enum output_format format);

#define ORDER_TIMEOUT_ENTRY(text)                                                                  \
    {                                                                                              \
        "timeout", 0, 0, G_OPTION_ARG_FILENAME, text, "how long to wait for a rank (3s)", "TIME"   \
    }

/* `text` may be NULL. False after saying what is wrong. */
bool order_read_timeout(const char *text, double *seconds);

#endif
