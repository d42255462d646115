/* The options with which `jobs` and `prune` choose among jobs. */
#ifndef PERFD_CLI_ADMIN_JOB_OPTIONS_H
#define PERFD_CLI_ADMIN_JOB_OPTIONS_H

#include "lib/base/units.h"
#include "lib/store/job_choice.h"

struct job_options {
    char *command;
    char *scheduled;
    char *state;
    char *since;
    char *until;
};

/* Rows for a GOptionEntry table. */
// clang-format off
#define JOB_OPTION_ENTRIES(options)                                                                \
    {"command", 0, 0, G_OPTION_ARG_FILENAME, &(options).command,                                   \
     "only jobs whose command line has TEXT in it", "TEXT"},                                       \
    {"scheduler-id", 0, 0, G_OPTION_ARG_FILENAME, &(options).scheduled,                            \
     "only those of this batch job, array or step", "N"},                                          \
    {"state", 0, 0, G_OPTION_ARG_FILENAME, &(options).state,                                       \
     "only those in these states: running,finished,failed,killed", "A,B"},                         \
    {"since", 0, 0, G_OPTION_ARG_FILENAME, &(options).since,                                       \
     "only those that ran at TIME or later", "TIME"},                                              \
    {"until", 0, 0, G_OPTION_ARG_FILENAME, &(options).until,                                       \
     "only those that had started by TIME", "TIME"}
// clang-format on

#define JOB_OPTION_TIMES                                                                           \
    "TIME is how long ago, as in 90m, 12h or 30d, or local time: today, yesterday, 2026-12-24,\n"  \
    "\"2026-12-24 18:00\" or 18:00.\n"

/* `choice` borrows from `options`. */
bool job_options_read(const struct job_options *options, struct job_choice *choice,
                      struct error *err);

/* Whether any narrows the choice among a user's jobs. */
bool job_options_narrow(const struct job_options *options);

void job_options_clear(struct job_options *options);

/* "2026-12-24 18:00:00" in local time; "-" for NAN. */
struct word job_time_text(double seconds);

#endif
