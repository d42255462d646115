#include "cli/launchers/places.h"

#include <glib.h>
#include <sys/stat.h>

#define FILE_BYTES_MAX (1 << 20)

/* Host names are compared without their domains. */
static bool is_here(const char *word)
{
    const char *own = g_get_host_name();
    const size_t length = strcspn(word, ".:, \t\r#");
    return g_str_has_prefix(word, "127.") ||
           (length == strlen("localhost") && g_ascii_strncasecmp(word, "localhost", length) == 0) ||
           (length == strcspn(own, ".") && g_ascii_strncasecmp(word, own, length) == 0);
}

static bool any_leaves(const char *text, const char *separators)
{
    g_auto(GStrv) entries = g_strsplit_set(text, separators, -1);
    for (char **entry = entries; *entry; entry++)
        if (*g_strchug(*entry) && **entry != '#' && !is_here(*entry))
            return true;
    return false;
}

bool places_list_leaves(const char *list)
{
    return list && any_leaves(list, ", ");
}

/* A pipe can be read only once, and that is the launcher's right. */
bool places_file_leaves(const char *path)
{
    struct stat status;
    g_autofree char *text = NULL;
    if (!path || stat(path, &status) != 0)
        return false;
    return !S_ISREG(status.st_mode) || status.st_size > FILE_BYTES_MAX ||
           !g_file_get_contents(path, &text, NULL, NULL) || any_leaves(text, "\n");
}

/* Only a process that slurmd started is on a node of its job for sure. In a heterogeneous job
 * the count may be of one component. */
static bool slurm_leaves(void)
{
    return g_getenv("SLURM_JOB_ID") &&
           (!g_getenv("SLURMD_NODENAME") || g_getenv("SLURM_HET_SIZE") ||
            g_strcmp0(g_getenv("SLURM_JOB_NUM_NODES"), "1") != 0);
}

bool places_allocation_leaves(void)
{
    return slurm_leaves() || places_list_leaves(g_getenv("LSB_HOSTS")) ||
           places_file_leaves(g_getenv("LSB_DJOB_HOSTFILE")) ||
           places_file_leaves(g_getenv("PBS_NODEFILE")) ||
           places_file_leaves(g_getenv("PE_HOSTFILE"));
}
