#include "lib/roofline/levels.h"

#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/model/rank_set.h"

#define MIB ((size_t)1 << 20)

static char *read_line(const char *directory, const char *name)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    char *text;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : g_strdup("");
}

static size_t read_size(const char *directory, const char *name)
{
    g_autofree char *text = read_line(directory, name);
    char *unit;
    const size_t number = strtoull(text, &unit, 10);
    return number << (*unit == 'K' ? 10 : *unit == 'M' ? 20 : 0);
}

static unsigned count_sharers(const char *directory, const int *cpus, unsigned count)
{
    g_autofree char *list = read_line(directory, "shared_cpu_list");
    g_autoptr(GArray) set = rank_set_parse(list);
    unsigned sharers = 0;
    for (unsigned i = 0; set && i < count; i++)
        sharers += rank_set_has(set, cpus[i]);
    return MAX(sharers, 1);
}

/* By level from 0, the first CPU's part of each data cache; 0 for a level that is not there. */
static void find_shares(size_t shares[LEVELS_MAX - 1], const int *cpus, unsigned count)
{
    for (unsigned index = 0;; index++) {
        g_autofree char *directory =
            g_strdup_printf("/sys/devices/system/cpu/cpu%d/cache/index%u", cpus[0], index);
        g_autofree char *type = read_line(directory, "type");
        const size_t level = read_size(directory, "level");
        if (level == 0)
            return;
        if (level < LEVELS_MAX && !g_str_equal(type, "Instruction"))
            shares[level - 1] =
                read_size(directory, "size") / count_sharers(directory, cpus, count);
    }
}

/* The least of the machine's memory and the limits of the control groups around us. */
static size_t memory_limit(void)
{
    size_t limit = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    g_autofree char *groups = read_line("/proc/self", "cgroup");
    const char *unified = g_strrstr(groups, "0::/");
    g_autofree char *path = g_strconcat("/sys/fs/cgroup", unified ? unified + 3 : "", NULL);
    for (char *end = path + strlen(path); end > path; end = strrchr(path, '/')) {
        *end = '\0';
        const size_t most = read_size(path, "memory.max");
        limit = most ? MIN(limit, most) : limit;
    }
    return limit;
}

unsigned levels_find(struct level levels[LEVELS_MAX], const int *cpus, unsigned count)
{
    size_t shares[LEVELS_MAX - 1] = {0}, nearer = 0;
    unsigned found = 0;
    find_shares(shares, cpus, count);
    for (unsigned i = 0; i < LEVELS_MAX - 1; i++) {
        if (!shares[i])
            continue;
        /* Far past the nearer level, and well inside this one, which may hold only its victims. */
        levels[found].bytes = nearer ? MIN(4 * nearer, nearer + shares[i] / 2) : shares[i] / 2;
        g_snprintf(levels[found++].name, sizeof levels->name, "L%u", i + 1);
        nearer = MAX(nearer, shares[i]);
    }
    const size_t wanted = MAX(8 * nearer, 512 * MIB / count);
    levels[found] = (struct level){"DRAM", MIN(wanted, memory_limit() / 4 / count)};
    return found + 1;
}
