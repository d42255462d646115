/* The command line of `perfctl run`. Each --some-option is also PERFD_SOME_OPTION. */
#ifndef PERFD_CLI_RUN_RUN_SETTINGS_H
#define PERFD_CLI_RUN_RUN_SETTINGS_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

struct run_settings {
    char **command; /* points into argv */
    char *output;   /* absolute, or NULL */
    char *filter;   /* as it was given, or NULL */
    char *exports;  /* formats, with commas; or NULL */
    bool is_quiet;
    uint64_t hang_timeout_ns; /* or 0 */
    bool kills_hang;
    char *on_anomaly; /* a shell command, or NULL */
    bool dumps_anomalies;
    char *model; /* its file, or NULL; run_model_read fills in the next two */
    char *model_text;
    double model_delay_s;
    json_t *used;   /* by option name, defaults included, to keep with the job */
    char **for_job; /* NAME=value for the options that clients read */
};

/* Returns false after saying what is wrong. */
bool run_settings_parse(struct run_settings *settings, char **argv);
void run_settings_clear(struct run_settings *settings);

#endif
