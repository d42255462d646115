/* The command of `perfctl run`, which should not be able to tell that perfctl stands before it. */
#ifndef PERFD_CLI_RUN_RUN_CHILD_H
#define PERFD_CLI_RUN_RUN_CHILD_H

#include <signal.h>

#include "lib/base/error.h"

/* As a shell gives them. */
#define EXIT_CANNOT_EXECUTE 126
#define EXIT_NOT_FOUND 127

struct child {
    pid_t pid;
    int signal_fd; /* readable when child_attend has something to do */
    bool was_sent_sigterm;
    bool has_ended;
    int wait_status;
    sigset_t inherited_mask;
    struct sigaction inherited_sigchld;
    struct sigaction inherited_sigpipe;
    struct witness *witness;
};

/* Call first, so that nothing that perfctl opens or starts disturbs what the command inherits. */
void child_prepare(struct child *child);

/* 0 if `program` can be started, else the exit status to give, with `err` set. */
int child_check(const char *program, struct error *err);

/* From here on perfctl's signals are the command's. If the command cannot be started, that is said,
 * and it ends as in a shell. */
void child_start(struct child *child, char **command, char **environment);

/* Instead of child_start: perfctl itself becomes the command. */
_Noreturn void child_become(const struct child *child, char **command, char **environment);

/* Pass on the signals that have come, and notice the command's end. */
void child_attend(struct child *child);

/* The command's exit status. If a signal ended it, the same signal ends perfctl here. */
int child_imitate(const struct child *child);

#endif
