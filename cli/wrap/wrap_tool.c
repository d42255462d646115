#include <sys/wait.h>

#include "cli/wrap/wrap.h"

char *wrap_run_tool(char **argv, char **environment, struct error *err)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *output = NULL, *complaint = NULL;
    int status;
    if (!g_spawn_sync(NULL, argv, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, &complaint,
                      &status, &error))
        error_set(err, ERROR_NOT_FOUND, "%s", error->message);
    else if (status == 0)
        return g_steal_pointer(&output);
    else if (WIFSIGNALED(status))
        error_set(err, ERROR_FAILED, "%s died of signal %d", argv[0], WTERMSIG(status));
    else if (g_strstrip(complaint)[0])
        error_set(err, ERROR_FAILED, "%.600s", g_strdelimit(complaint, "\n", ' '));
    else
        error_set(err, ERROR_FAILED, "%s exited with %d", argv[0], WEXITSTATUS(status));
    return NULL;
}
