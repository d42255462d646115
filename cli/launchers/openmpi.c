/* Open MPI's mpirun. It takes each option with one dash or two. */
#include "cli/launchers/launcher.h"
#include "cli/launchers/places.h"

#define HOST_LISTS "H host"
#define HOST_FILES "hostfile machinefile default-hostfile"
#define UNREAD_FILES "app rf rankfile"
#define SETTINGS "mca gmca omca prtemca pmixmca gpmixmca"

/* --app, --path and --preload-binary are left out on purpose: they change what is run. */
static const char switches[] =
    "allow-run-as-root bind-to-core bind-to-socket bycore bynode byslot continuous d debug-devel "
    "debug-daemons debug-daemons-file disable-recovery display-allocation display-devel-allocation "
    "display-devel-map display-diffable-map display-map display-topo do-not-launch do-not-resolve "
    "enable-instant-on-support enable-recovery fwd-mpirun-port get-stack-traces "
    "leave-session-attached merge-stderr-to-stdout nolocal nooversubscribe noprefix novm "
    "oversubscribe pernode q quiet report-bindings report-child-jobs-separately "
    "report-state-on-timeout set-cwd-to-session-dir show-progress tag-output timestamp-output "
    "use-hwthread-cpus use-regexp v verbose xml V version h help";

static const char with_operand[] = HOST_LISTS
    " " HOST_FILES
    " rf rankfile am bind-to c n np cf cartofile cpu-list cpu-set cpus-per-proc cpus-per-rank "
    "display hnp launch-agent map-by max-restarts max-vm-size N npernode npersocket ompi-server "
    "output output-filename personality ppr prefix preload-files rank-by report-events report-pid "
    "report-uri runtime-options stdin timeout tune wd wdir with-ft x xml-file xterm";

static int operands(const char *option)
{
    if (option_is_among(option, SETTINGS))
        return 2;
    if (option_is_among(option, with_operand))
        return strchr(option, '=') ? 0 : 1;
    return option_is_among(option, switches) ? 0 : OPERANDS_UNKNOWN;
}

static bool option_leaves(const struct launch_line *line, guint index)
{
    const char *setting = launch_line_operand(line, index, SETTINGS);
    return places_list_leaves(launch_line_operand(line, index, HOST_LISTS)) ||
           places_file_leaves(launch_line_operand(line, index, HOST_FILES)) ||
           launch_line_operand(line, index, UNREAD_FILES) ||
           (setting && (strstr(setting, "_default_hostfile") || strstr(setting, "_dash_host")));
}

static bool leaves_node(const struct launch_line *line)
{
    for (guint i = 0; i < line->options->len; i++)
        if (option_leaves(line, i))
            return true;
    return places_allocation_leaves() ||
           places_file_leaves(g_getenv("OMPI_MCA_orte_default_hostfile")) ||
           places_file_leaves(g_getenv("PRTE_MCA_prte_default_hostfile")) ||
           places_file_leaves("/etc/openmpi/openmpi-default-hostfile");
}

/* mpirun adds its libraries and classes to the arguments of a program of this name. */
static const char *other_obstacle(const struct launch_line *line)
{
    for (guint i = 0; i < line->programs->len; i++) {
        const char *program = line->words[g_array_index(line->programs, guint, i)];
        if (g_str_equal(program, "java") || g_str_has_suffix(program, "/java"))
            return "java";
    }
    return NULL;
}

/* Open MPI 5's mpirun becomes PRRTE's prterun, which by itself passes on no OMPI_ variable. */
static void adapt(const struct launch_line *line, const char *parcel_names, GPtrArray *words)
{
    if (!g_str_has_suffix(line->words[0], "prterun") ||
        g_strcmp0(g_getenv("PRTE_MCA_schizo_proxy"), "ompi") == 0)
        return;
    g_auto(GStrv) names = g_strsplit(parcel_names, ",", -1);
    for (char **name = names; *name; name++) {
        g_ptr_array_insert(words, 1, g_strdup(*name));
        g_ptr_array_insert(words, 1, g_strdup("-x"));
    }
}

/* Of OMPI_ variables, only those of OMPI_MCA_ travel on ssh's command line. */
const struct launcher launcher_openmpi = {
    .parcel = "OMPI_PERFD_PARCEL",
    .operands = operands,
    .leaves_node = leaves_node,
    .adapt = adapt,
    .other_obstacle = other_obstacle,
};
