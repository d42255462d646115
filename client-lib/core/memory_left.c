#include "client-lib/core/memory_left.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PATH_BYTES 512

static const struct hierarchy {
    const char *line; /* what comes before the group's name in /proc/self/cgroup */
    const char *mount;
    const char *limit;
    const char *used;
    const char *caches[2]; /* keys of memory.stat for what the kernel can take back */
} hierarchies[] = {
    {"0::",
     "/sys/fs/cgroup",
     "memory.max",
     "memory.current",
     {"\nactive_file ", "\ninactive_file "}},
    {":memory:",
     "/sys/fs/cgroup/memory",
     "memory.limit_in_bytes",
     "memory.usage_in_bytes",
     {"\ntotal_active_file ", "\ntotal_inactive_file "}},
};

static double number_in(struct usage *usage, const char *folder, const char *file, const char *key)
{
    char path[PATH_BYTES + 32], text[2048];
    snprintf(path, sizeof path, "%s/%s", folder, file);
    return usage_read_text(usage, path, text, sizeof text) ? usage_number_after(text, key) : NAN;
}

static double lesser(double known, double other)
{
    return isnan(known) || other < known ? other : known;
}

static double left_in_group(struct usage *usage, const struct hierarchy *kind, const char *folder)
{
    const double limit = number_in(usage, folder, kind->limit, "");
    if (!(limit < 0x1p62))
        return NAN;
    const double left = limit - number_in(usage, folder, kind->used, "") +
                        number_in(usage, folder, "memory.stat", kind->caches[0]) +
                        number_in(usage, folder, "memory.stat", kind->caches[1]);
    return left < 0 ? 0 : left;
}

/* A batch system sets its limit on a group some levels above the process's own. */
static double left_in_hierarchy(struct usage *usage, const struct hierarchy *kind,
                                const char *groups)
{
    const char *name = strstr(groups, kind->line);
    if (!name)
        return NAN;
    name += strlen(kind->line);
    char folder[PATH_BYTES];
    snprintf(folder, sizeof folder, "%s%.*s", kind->mount, (int)strcspn(name, "\n"), name);
    for (double left = NAN;;) {
        left = lesser(left, left_in_group(usage, kind, folder));
        char *slash = strrchr(folder + strlen(kind->mount), '/');
        if (!slash)
            return left;
        *slash = '\0';
    }
}

double memory_left_read(struct usage *usage)
{
    char groups[2048];
    double left = number_in(usage, "/proc", "meminfo", "MemAvailable:") * 1024;
    usage_read_text(usage, "/proc/self/cgroup", groups, sizeof groups);
    for (size_t i = 0; i < sizeof hierarchies / sizeof *hierarchies; i++)
        left = lesser(left, left_in_hierarchy(usage, &hierarchies[i], groups));
    return left;
}
