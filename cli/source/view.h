/* A command that shows one analysis of a SOURCE. It names its options and how to print the result.
 */
#ifndef PERFD_CLI_SOURCE_VIEW_H
#define PERFD_CLI_SOURCE_VIEW_H

#include <jansson.h>
#include <stdbool.h>

#include "cli/base/arguments.h"
#include "cli/source/source.h"

enum view_value {
    VIEW_FLAG,
    VIEW_TEXT,
    VIEW_LIMIT,    /* a count; 0 for no limit */
    VIEW_DURATION, /* sent as seconds */
    VIEW_LIST,     /* text that may repeat, sent as an array */
};

struct view_option {
    const char *name;
    const char *key; /* in the request */
    enum view_value value;
    const char *placeholder;
    const char *help;
    int text_default; /* of a limit, which CSV and JSON never have by default */
};

#define VIEW_OPTION_LAST                                                                           \
    {                                                                                              \
        "last", "last_s", VIEW_DURATION, "TIME", "only the latest TIME, such as 10s or 5m", 0      \
    }
#define VIEW_OPTION_RANK                                                                           \
    {                                                                                              \
        "rank", "rank", VIEW_TEXT, "LIST", "only these ranks, such as 0-3,8", 0                    \
    }
#define VIEW_OPTION_STEP                                                                           \
    {                                                                                              \
        "step", "step", VIEW_TEXT, "N", "only the job's Nth launch, counted from 0", 0             \
    }

typedef void view_printer(const json_t *result, const json_t *request);

struct view {
    const char *analysis;
    /* In its place, for a result that perfctl works out itself. */
    json_t *(*analyse)(struct source *source, json_t *request, struct error *err);
    const char *about;
    const char *examples;
    const struct subcommand *subcommands; /* which go before a SOURCE of their name; or NULL */
    const struct view_option *options;    /* ends with a NULL name */
    /* If set, these check or amend the request before it is sent, and the result after. */
    bool (*prepare)(json_t *request, struct error *err);
    bool (*complete)(json_t *result, const json_t *request, struct error *err);
    view_printer *print_text; /* between the heading and the warnings */
    view_printer *print_csv;
    view_printer *print_json; /* NULL for the result as it is */
    /* If set, a PATTERN may follow SOURCE, and this tells which a lone operand is. */
    bool (*is_pattern)(const char *operand);
    bool shows_filters; /* so it needs no note of them, and no process to have reported */
};

int view_run(const struct view *view, char **argv);

/* The result that the command would print. `request` is amended. */
json_t *view_ask(const struct view *view, struct source *source, json_t *request,
                 struct error *err);

/* Those of which perfctl works out a part, and the page needs that too. */
extern const struct view anomalies_view, roofline_view;

/* The texts of a VIEW_LIST, ending with NULL. Free them with g_strfreev. */
char **view_list(const json_t *request, const char *key);

#endif
