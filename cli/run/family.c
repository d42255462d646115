#include "cli/run/family.h"

#include <signal.h>
#include <unistd.h>

#include "lib/wire/procfs.h"

struct relative {
    pid_t pid;
    struct procfs_stat stat;
};

static const struct relative *relative_at(const GArray *relatives, guint index)
{
    return &g_array_index(relatives, struct relative, index);
}

static GArray *everyone(void)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct relative));
    g_autoptr(GDir) listing = g_dir_open("/proc", 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        struct relative one = {.pid = (pid_t)strtol(name, NULL, 10)};
        if (one.pid > 0 && procfs_stat(one.pid, &one.stat))
            g_array_append_val(all, one);
    }
    return all;
}

static bool lives(const struct relative *relative)
{
    return procfs_alive(relative->pid, relative->stat.birth);
}

static bool has_member(const GArray *family, const struct relative *relative)
{
    for (guint i = 0; i < family->len; i++)
        if (relative_at(family, i)->pid == relative->pid &&
            relative_at(family, i)->stat.birth == relative->stat.birth)
            return true;
    return false;
}

static void add_descendants(GArray *family)
{
    g_autoptr(GArray) all = everyone();
    for (guint at = 0; at < family->len; at++) {
        const struct relative parent = *relative_at(family, at);
        /* The pid of one that has ended may be a stranger's by now. */
        for (guint i = lives(&parent) ? all->len : 0; i-- > 0;) {
            const struct relative *other = relative_at(all, i);
            if (other->stat.parent != parent.pid || other->stat.birth < parent.stat.birth)
                continue;
            if (!has_member(family, other))
                g_array_append_vals(family, other, 1);
            g_array_remove_index_fast(all, i);
        }
    }
}

GArray *family_of(pid_t ancestor)
{
    GArray *family = g_array_new(FALSE, FALSE, sizeof(struct relative));
    struct relative first = {.pid = ancestor};
    procfs_stat(ancestor, &first.stat);
    g_array_append_val(family, first);
    add_descendants(family);
    return family;
}

void family_adopt(GArray *family, GHashTable *pids)
{
    GHashTableIter at;
    g_hash_table_iter_init(&at, pids);
    for (void *pid; g_hash_table_iter_next(&at, &pid, NULL);) {
        struct relative one = {.pid = GPOINTER_TO_INT(pid)};
        if (one.pid > 0 && procfs_stat(one.pid, &one.stat) && !has_member(family, &one))
            g_array_append_val(family, one);
    }
    add_descendants(family);
}

double family_cpu_s(const GArray *family, GHashTable *spared)
{
    uint64_t ticks = 0;
    for (guint i = 0; i < family->len; i++)
        if (!g_hash_table_contains(spared, GINT_TO_POINTER(relative_at(family, i)->pid)))
            ticks += relative_at(family, i)->stat.cpu_ticks;
    return (double)ticks / (double)sysconf(_SC_CLK_TCK);
}

void family_signal(const GArray *family, int number)
{
    for (guint i = 0; i < family->len; i++)
        if (lives(relative_at(family, i)))
            kill(relative_at(family, i)->pid, number);
}

void family_kill(GArray *family)
{
    add_descendants(family);
    family_signal(family, SIGKILL);
}

bool family_lives(const GArray *family)
{
    for (guint i = 0; i < family->len; i++)
        if (lives(relative_at(family, i)))
            return true;
    return false;
}
