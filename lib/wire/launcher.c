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
    int first_rank;
    const char *size_variable;
    const char *token_variables[2]; /* the first must be set */
    /* May refuse a process that has only inherited the variables, or replace the token. */
    bool (*confirm)(struct launch *launch);
};

static bool confirm_hydra(struct launch *launch);
static bool confirm_pmi(struct launch *launch);
static bool confirm_no_shell(struct launch *launch);
static bool confirm_slurm(struct launch *launch);
static bool confirm_pbs_task(struct launch *launch);

/* Innermost first: mpirun inside a Slurm job leaves Slurm's variables in place. Slurm and Flux can
 * also speak for PALS, PMIx and PMI, which therefore come after them. */
static const struct launcher launchers[] = {
    /* Open MPI 4's namespace has only 16 bits that differ between runs; its key is random. */
    {"openmpi",
     "OMPI_COMM_WORLD_RANK",
     0,
     "OMPI_COMM_WORLD_SIZE",
     {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"},
     NULL},
    {"hydra", "PMI_RANK", 0, "PMI_SIZE", {"PMI_FD", NULL}, confirm_hydra},
    {"flux", "FLUX_TASK_RANK", 0, "FLUX_JOB_SIZE", {"FLUX_JOB_ID", NULL}, NULL},
    {"slurm",
     "SLURM_PROCID",
     0,
     "SLURM_STEP_NUM_TASKS",
     {"SLURM_STEP_ID", "SLURM_JOB_ID"},
     confirm_slurm},
    {"pals", "PALS_RANKID", 0, "PMI_SIZE", {"PALS_APID", NULL}, confirm_no_shell},
    {"jsrun", "JSM_NAMESPACE_RANK", 0, "JSM_NAMESPACE_SIZE", {"PMIX_NAMESPACE", "LSB_JOBID"}, NULL},
    {"pmix", "PMIX_RANK", 0, NULL, {"PMIX_NAMESPACE", NULL}, confirm_no_shell},
    {"pmi", "PMI_RANK", 0, "PMI_SIZE", {"PMI_FD", NULL}, confirm_pmi},
    {"blaunch", "LSF_PM_TASKID", 1, NULL, {"LSB_JOBID", "LSB_JOBINDEX"}, NULL},
    {"pbsdsh", "PBS_VNODENUM", 0, NULL, {"PBS_JOBID", NULL}, confirm_pbs_task},
};

static const char *const starters[] = {
    "apptainer", "ash",       "bash",     "bwrap",   "chrt",       "csh",         "dash",
    "env",       "fish",      "flux",     "gdb",     "hwloc-bind", "jsrun",       "ksh",
    "nice",      "nohup",     "nsenter",  "numactl", "orted",      "orterun",     "perf",
    "perfctl",   "perfd",     "prlimit",  "prte",    "prted",      "prterun",     "runuser",
    "salloc",    "setpriv",   "setsid",   "sh",      "srun",       "singularity", "ssh",
    "stdbuf",    "strace",    "su",       "sudo",    "taskset",    "tcsh",        "time",
    "timeout",   "unshare",   "valgrind", "xargs",   "zsh",        "aprun",       "blaunch",
    "palsd",     "pbs_tmrsh", "pbsdsh",   "rsh",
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

/* The process that made this rank's PMI socket, or 0. */
static pid_t pmi_server(void)
{
    struct ucred maker;
    socklen_t size = sizeof maker;
    return getsockopt(number_in("PMI_FD"), SOL_SOCKET, SO_PEERCRED, &maker, &size) ? 0 : maker.pid;
}

/* PMI names no launch, but on one node its server stands for one. */
static bool confirm_pmi(struct launch *launch)
{
    struct procfs_stat stat = {0};
    const pid_t server = pmi_server();
    if (!server)
        return false;
    procfs_stat(server, &stat);
    snprintf(launch->token, sizeof launch->token, "pmi:%d:%llu", (int)server,
             (unsigned long long)stat.birth);
    return true;
}

/* The word after `option` among the `size` bytes of a command line, or NULL. */
static const char *operand_of(const char *option, const char *words, ssize_t size)
{
    for (const char *word = words; word < words + size; word += strlen(word) + 1)
        if (strcmp(word, option) == 0 && word + strlen(word) + 1 < words + size)
            return word + strlen(word) + 1;
    return NULL;
}

/* The proxies of all nodes are told one address of mpiexec. On one node the proxy itself is the
 * better name, since ports come round again. */
static bool confirm_hydra(struct launch *launch)
{
    char path[32], words[1024];
    snprintf(path, sizeof path, "/proc/%d/cmdline", (int)pmi_server());
    const ssize_t size = procfs_read(path, words, sizeof words);
    const char *address = operand_of("--control-port", words, size);
    const char *group = operand_of("--pgid", words, size);
    if (!address || !launch_spans_nodes())
        return variable("MPI_LOCALRANKID")[0] && confirm_pmi(launch);
    snprintf(launch->token, sizeof launch->token, "hydra:%.200s:%.20s", address,
             group ? group : "");
    return true;
}

/* The job's script is task 1. */
static bool confirm_pbs_task(struct launch *launch)
{
    (void)launch;
    return number_in("PBS_TASKNUM") > 1;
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

static bool confirm_no_shell(struct launch *launch)
{
    (void)launch;
    return !is_interactive_shell();
}

/* A job that is requeued keeps its id, and numbers its steps from 0 again. */
static bool confirm_slurm(struct launch *launch)
{
    const size_t used = strlen(launch->token);
    const int restarts = number_in("SLURM_RESTART_COUNT");
    if (restarts > 0)
        snprintf(launch->token + used, sizeof launch->token - used, ":restart%d", restarts);
    return confirm_no_shell(launch);
}

static bool detect(const struct launcher *launcher, struct launch *launch)
{
    const char *const *names = launcher->token_variables;
    int size = number_in(launcher->size_variable);
    launch->rank = number_in(launcher->rank_variable) - launcher->first_rank;
    launch->size = size > 0 ? size : 0;
    if (launch->rank < 0 || !variable(names[0])[0])
        return false;
    snprintf(launch->token, sizeof launch->token, "%s:%.110s:%.110s", launcher->name,
             variable(names[1]), variable(names[0]));
    return !launcher->confirm || launcher->confirm(launch);
}

bool launch_detect(struct launch *launch)
{
    for (size_t i = 0; i < COUNT(launchers); i++)
        if (detect(&launchers[i], launch))
            return true;
    *launch = (struct launch){.rank = -1};
    return false;
}

bool launch_is_slurm_task(void)
{
    return number_in("SLURM_STEP_ID") >= 0 && !is_interactive_shell();
}

bool launch_spans_nodes(void)
{
    if (number_in("OMPI_COMM_WORLD_LOCAL_SIZE") > 0)
        return number_in("OMPI_COMM_WORLD_LOCAL_SIZE") < number_in("OMPI_COMM_WORLD_SIZE");
    if (number_in("MPI_LOCALNRANKS") > 0)
        return number_in("MPI_LOCALNRANKS") < number_in("PMI_SIZE");
    if (number_in("FLUX_JOB_NNODES") > 0)
        return number_in("FLUX_JOB_NNODES") > 1;
    return number_in("SLURM_STEP_NUM_NODES") > 1 && launch_is_slurm_task();
}

enum launch_program launch_program_at(const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    if (strcmp(name, "orterun") == 0 || strcmp(name, "prte") == 0)
        return LAUNCH_BY_OPENMPI;
    if (strcmp(name, "mpiexec.hydra") == 0)
        return LAUNCH_BY_HYDRA;
    return strcmp(name, "srun") == 0 ? LAUNCH_BY_SRUN : LAUNCH_BY_OTHER;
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
