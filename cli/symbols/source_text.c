#include "cli/symbols/source_text.h"

#include <glib.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/symbols/module.h"
#include "lib/base/text.h"
#include "lib/base/text_file.h"

#define BYTES_MAX (16 << 20)
#define UNREADABLE "cannot be read on this host"

/* The path may come from another's experiment, and the text may go into a file that is mailed. */
static bool is_named_as_source(const char *path)
{
    return g_regex_match_simple("(\\.([ch](c|h|pp|xx|\\+\\+|uh?)?|[it](cc|pp|xx)|in[cl]|hip|"
                                "f(or|pp|tn|\\d\\d)?|rs|go|zig|pyx|s)|/c\\+\\+/(\\w+/)*\\w+)\\z",
                                path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static double changed_at(const struct stat *status)
{
    return (double)status->st_mtim.tv_sec + (double)status->st_mtim.tv_nsec / 1e9;
}

/* `link` is that of a descriptor in /proc, which names the file itself. */
static const char *fault_of(const char *link, const char *module, double start_time)
{
    struct stat source, built;
    g_autofree char *path = g_file_read_link(link, NULL);
    if (!path || stat(link, &source) != 0)
        return UNREADABLE;
    if (!is_named_as_source(path))
        return "is not named as source code is";
    if (source.st_size > BYTES_MAX)
        return "is larger than 16 MiB";
    const bool is_newer = changed_at(&source) > start_time ||
                          (stat(module, &built) == 0 && changed_at(&source) > changed_at(&built));
    return is_newer ? "has changed since the program was built" : NULL;
}

/* As compilers count them, which is also after a lone CR. */
static char **lines_of(const char *bytes, size_t size)
{
    g_autofree char *text = text_valid(bytes, size);
    g_autofree char *plain = text_plain_lines(text);
    if (g_str_has_suffix(plain, "\n"))
        plain[strlen(plain) - 1] = '\0';
    return g_strsplit(plain, "\n", 0);
}

char **source_text_read(const char *path, const char *module, double start_time,
                        const char **why_not)
{
    const int fd = g_path_is_absolute(path) ? open_plain_file(path) : -1;
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", fd), *bytes = NULL;
    gsize size = 0;
    *why_not = fd < 0 ? UNREADABLE : fault_of(link, module, start_time);
    if (!*why_not && !g_file_get_contents(link, &bytes, &size, NULL))
        *why_not = UNREADABLE;
    if (fd >= 0)
        close(fd);
    return *why_not ? NULL : lines_of(bytes, size);
}
