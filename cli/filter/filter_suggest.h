/* The parts of `perfctl filter suggest`. `result` is that of the analysis "suggest". */
#ifndef PERFD_CLI_FILTER_FILTER_SUGGEST_H
#define PERFD_CLI_FILTER_FILTER_SUGGEST_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

#include "cli/base/arguments.h"

struct suggest_options {
    struct arguments arguments;
    json_t *request;
    char *output; /* paths, or NULL */
    char *filter;
    gboolean force;
    gboolean apply;
};

/* False after saying what is wrong. Clear the options in either case. */
bool suggest_options_read(struct suggest_options *options, char **argv);
void suggest_options_clear(struct suggest_options *options);

/* The filter that a suggestion builds on. */
struct carried {
    const char *name; /* "hot.filter", "the filter in force" */
    const char *text; /* NULL if there is none */
};

/* The suggested filter: what is carried over, then the new rules. A running job refuses load_tool,
 * so with `is_live` such lines become comments. Free it with g_free. */
char *suggest_compose(const json_t *result, const struct carried *carried, bool is_live);

/* A running job's filter `text` with one more rule, or with NULL none. Free it with g_free. */
char *suggest_extend(const char *text, bool is_scorep, const char *rule);

/* "12,040 visits, 289 kB of trace and ~1.20 ms of overhead". Free it with g_free. */
char *suggest_phrase_saving(const json_t *sum);

/* What a region must meet to be suggested. Free it with g_free. */
char *suggest_phrase_thresholds(const json_t *result);

void suggest_print_text(const json_t *result, const json_t *request, const char *filter_name);
void suggest_print_csv(const json_t *result);

/* Adds what a read of each clock costs on this machine to a request. */
void suggest_measure_clocks(json_t *request);

#endif
