/* The launchers whose command lines perfctl can read, to put itself before the ranks' programs. */
#ifndef PERFD_CLI_LAUNCHERS_LAUNCHER_H
#define PERFD_CLI_LAUNCHERS_LAUNCHER_H

#include <glib.h>
#include <stdbool.h>

/* A command line, as indexes into it. */
struct launch_line {
    char **words;
    GArray *options;      /* guint; past an obstacle, every word that looks like one */
    GArray *programs;     /* guint; several where colons part the line */
    const char *obstacle; /* what hides the programs, as a rule an option; or NULL */
};

#define OPERANDS_UNKNOWN (-1)
#define OPERANDS_VARIABLE (-2) /* NAME=value, or NAME and value */

struct launcher {
    /* The variable of the parcel: one that this launcher passes on unasked. */
    const char *parcel;
    /* How many words an option takes. Unknown also for one that runs no program of the line. */
    int (*operands)(const char *option);
    /* Whether ranks may run on another node. */
    bool (*leaves_node)(const struct launch_line *line);
    /* May replace any of `words`, a copy of the line's, or add some before the first program. */
    void (*adapt)(const struct launch_line *line, const char *parcel_names, GPtrArray *words);
    /* What besides an option keeps the programs from being wrapped, or NULL. May be NULL. */
    const char *(*other_obstacle)(const struct launch_line *line);
    bool always_wraps; /* since it may drop the environment on one node too */
};

extern const struct launcher launcher_openmpi, launcher_hydra, launcher_srun;

/* The launcher whose executable `path` is or links to, or NULL. */
const struct launcher *launcher_at(const char *path);

/* Borrows `words`. */
void launch_line_read(struct launch_line *line, const struct launcher *launcher, char **words);
void launch_line_clear(struct launch_line *line);

/* The operand of the `index`th option if that is one of `names`, else NULL. */
const char *launch_line_operand(const struct launch_line *line, guint index, const char *names);

/* Whether `option`, less its dashes and any "=value", is among `names`, which blanks part. */
bool option_is_among(const char *option, const char *names);

/* Whether a command, or a launcher that it starts, is likely to run ranks on other nodes. */
bool launcher_is_expected_to_leave(char **command);

#endif
