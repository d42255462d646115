#include "cli/base/plot.h"

#include <errno.h>
#include <glib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/base/installation.h"

static char *find_helper(struct error *err)
{
    char *helper = installation_library(PACKAGE "/draw", NULL);
    if (!helper)
        error_set(err, ERROR_NOT_FOUND,
                  "this perfd was built without cairo, which draws the charts; install "
                  "libcairo2-dev and build perfd again");
    return helper;
}

bool plot_check(char **paths, struct error *err)
{
    g_autofree char *helper = *paths ? find_helper(err) : NULL;
    if (*paths && !helper)
        return false;
    for (; *paths; paths++) {
        g_autofree char *lower = g_ascii_strdown(*paths, -1);
        const char *suffix = strrchr(lower, '.');
        if (!suffix || !g_strv_contains((const char *[]){".svg", ".png", ".pdf", NULL}, suffix))
            return error_set(err, ERROR_INVALID,
                             "the name of a picture must end in .svg, .png or .pdf, unlike \"%s\"",
                             *paths);
    }
    return true;
}

static void read_from(void *input)
{
    dup2(*(int *)input, STDIN_FILENO);
}

static bool run_helper(char **argv, int input, struct error *err)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *reason = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, argv, NULL, G_SPAWN_DEFAULT, read_from, &input, &reason, NULL, &status,
                      &error))
        return error_set(err, ERROR_FAILED, "cannot draw: %s", error->message);
    if (status != 0 && !*reason)
        return error_set(err, ERROR_FAILED, "cannot draw: %s failed", argv[0]);
    return status == 0 || error_set(err, ERROR_FAILED, "%s", reason);
}

bool plot_write(const char *chart, const json_t *result, char **paths, struct error *err)
{
    g_autofree char *helper = find_helper(err);
    if (!helper)
        return false;
    g_autofree char **argv = g_new0(char *, g_strv_length(paths) + 3);
    argv[0] = helper;
    argv[1] = (char *)chart;
    memcpy(argv + 2, paths, g_strv_length(paths) * sizeof *paths);
    const int input = memfd_create("result", MFD_CLOEXEC);
    const bool is_drawn =
        input >= 0 && json_dumpfd(result, input, 0) == 0 && lseek(input, 0, SEEK_SET) == 0
            ? run_helper(argv, input, err)
            : error_set(err, ERROR_FAILED, "cannot draw: %s", g_strerror(errno));
    if (input >= 0)
        close(input);
    return is_drawn;
}
