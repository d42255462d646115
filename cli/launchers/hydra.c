/* Hydra, the mpiexec of MPICH and the libraries derived from it. */
#include "cli/launchers/launcher.h"
#include "cli/launchers/places.h"

#define HOST_LISTS "host hosts hostlist"
#define HOST_FILES "f hostfile machinefile machine machines machinelist"

static const char switches[] =
    "genvnone genvall envnone envall enable-x disable-x verbose v info version help h "
    "print-all-exitcodes profile prepend-rank l disable-auto-cleanup dac enable-auto-cleanup "
    "disable-hostname-propagation enable-hostname-propagation pmi-port skip-launch-node "
    "print-rank-map ordered-output nolocal rr";

/* -configfile is left out on purpose: the programs are then in that file. */
static const char with_operand[] = HOST_LISTS
    " " HOST_FILES
    " n np ppn perhost grr genvlist envlist wdir launcher launcher-exec bootstrap bootstrap-exec "
    "rmk topolib bind-to binding map-by membind demux iface prepend-pattern outfile-pattern "
    "errfile-pattern outfile errfile nameserver order-nodes localhost usize gpus-per-proc "
    "output-from";

static int operands(const char *option)
{
    const bool has_operand = strchr(option, '=');
    if (option_is_among(option, "genv env"))
        return has_operand ? OPERANDS_UNKNOWN : OPERANDS_VARIABLE;
    if (option_is_among(option, with_operand))
        return has_operand ? 0 : 1;
    return option_is_among(option, switches) ? 0 : OPERANDS_UNKNOWN;
}

static bool leaves_node(const struct launch_line *line)
{
    for (guint i = 0; i < line->options->len; i++)
        if (places_list_leaves(launch_line_operand(line, i, HOST_LISTS)) ||
            places_file_leaves(launch_line_operand(line, i, HOST_FILES)))
            return true;
    return places_allocation_leaves() || places_file_leaves(g_getenv("HYDRA_HOST_FILE")) ||
           places_file_leaves(g_getenv("I_MPI_HYDRA_HOST_FILE"));
}

/* Where the user has limited the variables that reach the ranks, the parcel is let through too. */
static void adapt(const struct launch_line *line, const char *parcel_names, GPtrArray *words)
{
    for (guint i = line->options->len; i-- > 0;) {
        const guint at = g_array_index(line->options, guint, i);
        const char *option = line->words[at];
        const char *list = launch_line_operand(line, i, "genvlist envlist");
        if (list) {
            const guint listed_at = strchr(option, '=') ? at : at + 1;
            g_free(words->pdata[listed_at]);
            words->pdata[listed_at] = g_strconcat(line->words[listed_at], ",", parcel_names, NULL);
        } else if (option_is_among(option, "genvnone envnone")) {
            g_free(words->pdata[at]);
            words->pdata[at] =
                g_strconcat(strchr(option, 'g') ? "-genvlist=" : "-envlist=", parcel_names, NULL);
        }
    }
}

const struct launcher launcher_hydra = {
    .parcel = "PERFD_PARCEL",
    .operands = operands,
    .leaves_node = leaves_node,
    .adapt = adapt,
};
