#include "lib/wire/launcher.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lib/wire/procfs.h"

#define SLURM_FIRST_SPECIAL_STEP 0xfffffff0 /* batch, extern, interactive */

struct launcher {
    const char *name;
    const char *rank_variable;
    const char *size_variable;
    const char *token_variables[2]; /* the first must be set */
};

/* Innermost first: mpirun inside a Slurm job leaves Slurm's variables in place. */
static const struct launcher launchers[] = {
    /* Open MPI 4's namespace has only 16 bits that differ between runs; its key is random. */
    {"openmpi",
     "OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_SIZE",
     {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"}},
    {"hydra", "PMI_RANK", "PMI_SIZE", {"PMI_FD", NULL}},
    {"slurm", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", {"SLURM_STEP_ID", "SLURM_JOB_ID"}},
    {"pmix", "PMIX_RANK", NULL, {"PMIX_NAMESPACE", NULL}},
};

static const char *const starters[] = {
    "apptainer", "ash",         "bash",    "bwrap",      "chrt",     "csh",     "dash",   "env",
    "fish",      "flux",        "gdb",     "hwloc-bind", "jsrun",    "ksh",     "nice",   "nohup",
    "nsenter",   "numactl",     "orted",   "orterun",    "perf",     "perfctl", "perfd",  "prlimit",
    "prte",      "prted",       "prterun", "runuser",    "salloc",   "setpriv", "setsid", "sh",
    "srun",      "singularity", "ssh",     "stdbuf",     "strace",   "su",      "sudo",   "taskset",
    "tcsh",      "time",        "timeout", "unshare",    "valgrind", "xargs",   "zsh",    "aprun",
};
static const char *const starter_prefixes[] = {"mpirun", "mpiexec", "hydra_"};

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static const char *variable(const char *name)
{
    const char *value = name ? secure_getenv(name) : NULL;
    return value ? value : "";
}

static int number_in(const char *name)
{
    const char *text = variable(name);
    char *end;
    long value = strtol(text, &end, 10);
    return end == text || *end || value < 0 || value >= INT_MAX ? -1 : (int)value;
}

/* Hydra names no launch, but the proxy that made a rank's PMI socket stands for one. */
static bool token_from_pmi_socket(const char *name, struct launch *launch)
{
    struct ucred maker;
    struct procfs_stat stat = {0};
    socklen_t size = sizeof maker;
    if (getsockopt(number_in("PMI_FD"), SOL_SOCKET, SO_PEERCRED, &maker, &size) != 0)
        return false;
    procfs_stat(maker.pid, &stat);
    snprintf(launch->token, sizeof launch->token, "%s:%d:%llu", name, (int)maker.pid,
             (unsigned long long)stat.birth);
    return true;
}

static bool detect(const struct launcher *launcher, struct launch *launch)
{
    const char *const *names = launcher->token_variables;
    int size = number_in(launcher->size_variable);
    launch->rank = number_in(launcher->rank_variable);
    launch->size = size > 0 ? size : 0;
    if (launch->rank < 0 || !variable(names[0])[0])
        return false;
    if (strcmp(names[0], "PMI_FD") == 0)
        return token_from_pmi_socket(launcher->name, launch);
    snprintf(launch->token, sizeof launch->token, "%s:%.110s:%.110s", launcher->name,
             variable(names[1]), variable(names[0]));
    return true;
}

static bool is_slurms(const struct launcher *launcher)
{
    return strcmp(launcher->name, "slurm") == 0 || strcmp(launcher->name, "pmix") == 0;
}

/* Slurm describes an interactive shell as a launch too, but its commands are jobs of their own.
 * Tasks that srun starts from there inherit the variable, and not the terminal. */
static bool is_interactive_shell(void)
{
    if (strtoul(variable("SLURM_STEP_ID"), NULL, 10) >= SLURM_FIRST_SPECIAL_STEP)
        return true;
    int fd =
        variable("SLURM_PTY_PORT")[0] ? open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    return fd >= 0 && close(fd) == 0;
}

bool launch_detect(struct launch *launch)
{
    for (size_t i = 0; i < COUNT(launchers); i++)
        if (detect(&launchers[i], launch) && !(is_slurms(&launchers[i]) && is_interactive_shell()))
            return true;
    *launch = (struct launch){.rank = -1};
    return false;
}

bool launch_is_starter(const char *program)
{
    for (size_t i = 0; i < COUNT(starters); i++)
        if (strcmp(program, starters[i]) == 0)
            return true;
    for (size_t i = 0; i < COUNT(starter_prefixes); i++)
        if (strncmp(program, starter_prefixes[i], strlen(starter_prefixes[i])) == 0)
            return true;
    return false;
}
