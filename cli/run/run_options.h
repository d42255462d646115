/* The options of `perfctl run`. */
#ifndef PERFD_CLI_RUN_RUN_OPTIONS_H
#define PERFD_CLI_RUN_RUN_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

struct run_option {
    const char *name;
    char letter;
    const char *operand; /* NULL for a switch */
    const char *help;
    const char *preset;
    bool (*is_valid)(const char *text);
    const char *rule;
};

/* The first rows, which perfctl itself acts on. */
enum {
    OPTION_OUTPUT,
    OPTION_QUIET,
    OPTION_FILTER,
    OPTION_EXPORT,
    OPTION_HANG_TIMEOUT,
    OPTION_HANG_ACTION,
    OPTION_ON_ANOMALY,
    OPTION_DUMP_ANOMALIES,
    OPTION_MODEL,
    FIRST_CLIENT_OPTION,
};

extern const struct run_option run_options[];
extern const size_t run_option_count;

/* Whether a value, which may be NULL, is `word` but for case and spaces. */
bool run_option_says(const char *text, const char *word);

#endif
