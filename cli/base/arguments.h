/* The command line of a subcommand: its --help, its formats and its errors, alike for all. */
#ifndef PERFD_CLI_BASE_ARGUMENTS_H
#define PERFD_CLI_BASE_ARGUMENTS_H

#include <glib.h>

#include "cli/base/output.h"

/* A table of these ends with a NULL name. `run` gets "filter set" as argv[0]. */
struct subcommand {
    const char *name;
    int (*run)(char **argv);
    const char *summary;
};

struct usage {
    const char *operands; /* "[SOURCE]"; NULL where there are only subcommands */
    const char *about;    /* lines, each with its newline */
    const char *examples; /* the same */
    unsigned min_operands;
    unsigned max_operands;
    bool has_formats;                     /* takes --json and --csv */
    bool has_time_unit;                   /* takes --time-unit */
    const struct subcommand *subcommands; /* for the help; or NULL */
};

struct arguments {
    enum output_format format;
    double time_unit_s; /* or 0 */
    char **operands;    /* ends with NULL; never NULL itself */
};

/* `argv` begins with the subcommand's name. `entries` may be NULL; give them G_OPTION_ARG_FILENAME
 * for text, which takes any bytes in any locale. Prints the help and exits for --help. Returns
 * false after saying what is wrong; the command then returns EXIT_USAGE. */
bool arguments_parse(struct arguments *arguments, const struct usage *usage,
                     const GOptionEntry *entries, char **argv);

void arguments_clear(struct arguments *arguments);

/* The `text` of a limit such as --top, in which 0 stands for none; NULL leaves `limit` alone. False
 * after saying what is wrong. */
bool arguments_limit(const char *option, const char *text, guint64 *limit);

/* The `text` of a time above 0, such as --last; NULL gives 0. False after saying what is wrong. */
bool arguments_time(const char *option, const char *text, double *seconds);

typedef void help_reader(const char *command, const struct usage *usage,
                         const GOptionEntry *entries);

/* From now on --help calls `reader`, in place of printing. So completion learns of the options. */
void arguments_divert_help(help_reader *reader);

#endif
