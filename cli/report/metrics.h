/* Derived metrics on the command line, and in tables. */
#ifndef PERFD_CLI_REPORT_METRICS_H
#define PERFD_CLI_REPORT_METRICS_H

#include <glib.h>

#include "cli/base/table.h"
#include "cli/source/view.h"

#define VIEW_OPTIONS_METRICS                                                                       \
    {"metric", "metrics", VIEW_LIST, "NAME=F", "derive a metric by a formula; may repeat", 0},     \
    {                                                                                              \
        "metrics", "metric_files", VIEW_LIST, "FILE", "the same for each line of a file", 0        \
    }

/* Puts the lines of those files among the request's "metrics". */
bool metrics_prepare(json_t *request, struct error *err);

/* The columns for the metrics of a result. */
struct metric_columns {
    GPtrArray *names; /* the result's */
    const char *key;  /* "exclusive", "inclusive" or "total"; NULL for the first two, in CSV */
    bool is_text;
};

/* Text leaves out a built-in metric that none of `rows` has. */
struct metric_columns metric_columns_create(const json_t *result, const json_t *rows,
                                            const char *key, enum output_format format);
void metric_columns_clear(struct metric_columns *columns);

void metric_columns_head(const struct metric_columns *columns, struct table *table);
void metric_columns_fill(const struct metric_columns *columns, struct table *table,
                         const json_t *row);

/* Under a table: what its columns are, the totals, and what is missing. */
void metrics_print_legend(const struct metric_columns *columns, const json_t *result,
                          const json_t *rows);

/* A line for each of the user's metrics that lacks a counter. */
void metrics_print_missing(FILE *out, const char *prefix, const json_t *result);

#endif
