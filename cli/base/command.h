/* perfctl's subcommands. Each gets its own name as argv[0] and returns the exit status. */
#ifndef PERFD_CLI_BASE_COMMAND_H
#define PERFD_CLI_BASE_COMMAND_H

#include "lib/base/error.h"

#define EXIT_USAGE 2

/* A row with no `run` is a heading of the help, and one with no `summary` is run only by perfd's
 * own parts. A table ends with a NULL name. */
struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
};

/* Runs it, or its subcommand if that is not NULL, with --help. */
int command_describe(const struct command *command, const char *subcommand);

/* Print "perfctl: ..." on stderr, made printable. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Say the error and return the exit status for it. */
int fail(const struct error *err);

int command_anomalies(int argc, char **argv);
int command_comm(int argc, char **argv);
int command_counters(int argc, char **argv);
int command_diff(int argc, char **argv);
int command_doctor(int argc, char **argv);
int command_export(int argc, char **argv);
int command_filter(int argc, char **argv);
int command_frames(int argc, char **argv);
int command_html(int argc, char **argv);
int command_import(int argc, char **argv);
int command_jobs(int argc, char **argv);
int command_keygen(int argc, char **argv);
int command_launch(int argc, char **argv);
int command_lines(int argc, char **argv);
int command_node(int argc, char **argv);
int command_prune(int argc, char **argv);
int command_ranks(int argc, char **argv);
int command_report(int argc, char **argv);
int command_roofline(int argc, char **argv);
int command_run(int argc, char **argv);
int command_save(int argc, char **argv);
int command_scaling(int argc, char **argv);
int command_slices(int argc, char **argv);
int command_slurm(int argc, char **argv);
int command_sql(int argc, char **argv);
int command_stacks(int argc, char **argv);
int command_status(int argc, char **argv);
int command_tail(int argc, char **argv);
int command_top(int argc, char **argv);
int command_trace(int argc, char **argv);
int command_waits(int argc, char **argv);
int command_web(int argc, char **argv);
int command_why(int argc, char **argv);
int command_wrap(int argc, char **argv);

#endif
