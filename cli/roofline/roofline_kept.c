/* The user's ceilings: a file for each kind of machine, since unlike nodes share a home. */
#include <errno.h>

#include "cli/base/command.h"
#include "cli/base/progress.h"
#include "cli/roofline/roofline.h"
#include "lib/base/cpu.h"
#include "lib/roofline/measure.h"
#include "lib/store/catalog.h"

#define FILE_NAME_BYTES_MAX 200

static char *path_for(const char *machine, struct error *err)
{
    g_autofree char *state_dir = catalog_user_state_dir();
    if (!state_dir) {
        error_set(err, ERROR_NOT_FOUND,
                  "there is no home directory to keep ceilings in; set XDG_STATE_HOME");
        return NULL;
    }
    g_autoptr(GString) name = g_string_new(NULL);
    for (const char *at = machine; *at && name->len < FILE_NAME_BYTES_MAX; at++)
        if (g_ascii_isalnum(*at) || (at > machine && g_ascii_isalnum(at[-1])))
            g_string_append_c(name, g_ascii_isalnum(*at) ? g_ascii_tolower(*at) : '-');
    return g_strdup_printf("%s/ceilings/%s.json", state_dir, name->str);
}

bool roofline_load(struct ceilings *ceilings, const char *machine, struct error *err)
{
    g_autofree char *path = path_for(machine, err);
    if (!path)
        return false;
    return ceilings_read(ceilings, path, err) ||
           error_set(err, err->code, "%s; perfctl roofline measure makes new ceilings",
                     err->code == ERROR_NOT_FOUND ? "this machine has none yet" : err->message);
}

bool roofline_keep(const struct ceilings *ceilings, struct error *err)
{
    g_autofree char *path = path_for(cpu_description(), err);
    if (!path)
        return false;
    g_autofree char *directory = g_path_get_dirname(path);
    json_auto_t *json = ceilings_to_json(ceilings);
    g_autofree char *text = json_dumps(json, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    g_autoptr(GError) error = NULL;
    if (g_mkdir_with_parents(directory, 0700) != 0 || !g_file_set_contents(path, text, -1, &error))
        return error_set(err, ERROR_FAILED, "cannot keep the ceilings in %s: %s", directory,
                         error ? error->message : g_strerror(errno));
    say("the ceilings are kept in %s", path);
    return true;
}

bool roofline_take_measure(struct ceilings *ceilings, const char *vector_unit, double seconds,
                           struct error *err)
{
    struct progress *progress = progress_begin("measuring this machine's ceilings");
    const bool is_measured = ceilings_measure(ceilings, vector_unit, seconds, progress, err);
    progress_end(progress);
    return is_measured;
}

bool roofline_given(struct ceilings *ceilings, const char *path, char **figures, struct error *err)
{
    *ceilings = (struct ceilings){0};
    if (path && figures && *figures)
        return error_set(err, ERROR_INVALID, "choose one of --ceilings and --roof");
    if (path)
        return ceilings_read(ceilings, path, err);
    for (; figures && *figures; figures++)
        if (!ceilings_add_typed(ceilings, *figures, err))
            return error_set(err, err->code, "--roof %.100s: %s", *figures, err->message);
    return ceilings->count ||
           error_set(err, ERROR_INVALID, "give a ceiling too, such as --roof peak=500");
}
