/* What a parallel launcher tells the processes that it starts. */
#ifndef PERFD_WIRE_LAUNCHER_H
#define PERFD_WIRE_LAUNCHER_H

#include <stdbool.h>

#define LAUNCH_TOKEN_MAX 256

struct launch {
    char token[LAUNCH_TOKEN_MAX]; /* the same in all processes of one launch, and in no others */
    int rank;
    int size; /* 0 when the launcher does not say */
};

/* False when no launcher that perfd knows started this process. */
bool launch_detect(struct launch *launch);

/* Whether srun started this process or an ancestor, and not as an interactive shell. */
bool launch_is_slurm_task(void);

/* Whether its launcher says that the launch has ranks on other nodes too. */
bool launch_spans_nodes(void);

/* Set by `perfctl run` to its own path, for the launchers that it can follow to other nodes. */
#define LAUNCH_RUNNER_VARIABLE "PERFD_RUNNER"

enum launch_program {
    LAUNCH_BY_OPENMPI,
    LAUNCH_BY_HYDRA,
    LAUNCH_BY_SRUN,
    LAUNCH_BY_OTHER,
};

/* `path` is that of an executable, with no links in it. */
enum launch_program launch_program_at(const char *path);

/* Whether a program of this name only starts others: a launcher, a shell or a wrapper. */
bool launch_is_starter(const char *program);

#endif
