/* Slurm may kill `perfctl run` as soon as the batch script has ended. Where perfd's prolog has run,
 * it therefore leaves a note, by which the epilog finishes the experiment in its place. */
#ifndef PERFD_CLI_RUN_UNFINISHED_H
#define PERFD_CLI_RUN_UNFINISHED_H

#include "cli/run/run_job.h"

#define UNFINISHED_PREFIX "run-" /* of a note's name */

struct unfinished {
    char *path; /* NULL if no note was left */
    int fd;     /* locked for as long as the runner lives */
};

struct unfinished unfinished_note(const struct run_job *job);
void unfinished_withdraw(struct unfinished *note);

/* Says what fails. A runner that still lives is left to do it, and waited for a little. */
bool unfinished_complete(const char *note_path);

#endif
