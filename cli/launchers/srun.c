/* Slurm's srun, whose options are getopt's. */
#include "cli/launchers/launcher.h"
#include "cli/launchers/places.h"

#define SHORT_SWITCHES "EHhlOQsuvVXZ"
#define SHORT_WITH_OPTIONAL "IKk"
#define SHORT_WITH_OPERAND "ABbCcDdeFGiJLMmNnopqrSTtWwx"

/* With these, srun does not run the word as it is. */
static const char obstacles[] = "bcast multi-prog";

/* Some take an operand, but only after "=". */
static const char switches[] =
    "compress contiguous disable-status exact exclusive external-launcher help hold immediate "
    "kill-on-bad-exit label nice no-allocate no-kill oom-kill-step overcommit overlap "
    "oversubscribe preserve-env propagate pty quiet quit-on-interrupt reboot resv-ports send-libs "
    "spread-job stepmgr test-only unbuffered usage use-min-nodes verbose version wait-for-children "
    "whole x11";

static const char with_operand[] =
    "accel-bind account acctg-freq bb bbf bcast-exclude begin chdir cluster-constraint clusters "
    "comment constraint container core-spec cores-per-socket cpu-bind cpu_bind cpu-freq "
    "cpus-per-gpu cpus-per-task deadline delay-boot dependency distribution epilog error exclude "
    "export extra-node-info gid gpu-bind gpu-freq gpus gpus-per-node gpus-per-socket gpus-per-task "
    "gres gres-flags het-group hint input job-name jobid licenses mail-type mail-user mcs-label "
    "mem mem-bind mem-per-cpu mem-per-gpu mincpus mpi msg-timeout network nodefile nodelist nodes "
    "ntasks ntasks-per-core ntasks-per-gpu ntasks-per-node ntasks-per-socket open-mode output "
    "partition power prefer priority profile prolog qos relative reservation signal slurmd-debug "
    "sockets-per-node switches task-epilog task-prolog thread-spec threads threads-per-core time "
    "time-min tmp tres-bind tres-per-task uid wait wckey";

static int operands_of_letters(const char *letters)
{
    const char *at = letters + strspn(letters, SHORT_SWITCHES);
    if (!*at || strchr(SHORT_WITH_OPTIONAL, *at))
        return 0;
    return !strchr(SHORT_WITH_OPERAND, *at) ? OPERANDS_UNKNOWN : at[1] ? 0 : 1;
}

/* A site's plugins add options, which can be read if they are written as --name=value. */
static int operands(const char *option)
{
    if (option[1] != '-')
        return operands_of_letters(option + 1);
    if (option_is_among(option, obstacles))
        return OPERANDS_UNKNOWN;
    if (strchr(option, '=') || option_is_among(option, switches))
        return 0;
    return option_is_among(option, with_operand) ? 1 : OPERANDS_UNKNOWN;
}

/* As with --bcast, it would be the shell that is copied to the nodes. */
static const char *other_obstacle(const struct launch_line *line G_GNUC_UNUSED)
{
    return g_getenv("SLURM_BCAST") ? "SLURM_BCAST" : NULL;
}

static bool leaves_node(const struct launch_line *line G_GNUC_UNUSED)
{
    return !g_getenv("SLURM_JOB_ID") || places_allocation_leaves();
}

/* Slurm would name a new job after the shell that is put before the program. A name of the user's
 * comes later in the line, and so wins. A step keeps the shell's name, as the option would also
 * replace the job's in the tasks' environment and in the names of their output files. */
static void adapt(const struct launch_line *line, const char *parcel_names G_GNUC_UNUSED,
                  GPtrArray *words)
{
    if (g_getenv("SLURM_JOB_NAME") || g_getenv("SLURM_JOB_ID"))
        return;
    const char *program = line->words[g_array_index(line->programs, guint, 0)];
    g_autofree char *name = g_path_get_basename(program);
    g_ptr_array_insert(words, 1, g_strconcat("--job-name=", name, NULL));
}

/* Variables of SLURM_ reach the tasks whatever --export says. */
const struct launcher launcher_srun = {
    .parcel = "SLURM_PERFD_PARCEL",
    .operands = operands,
    .leaves_node = leaves_node,
    .adapt = adapt,
    .other_obstacle = other_obstacle,
    .always_wraps = true,
};
