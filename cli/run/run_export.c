#include "cli/run/run_export.h"

#include <glib.h>
#include <stdlib.h>

#include "cli/base/command.h"
#include "cli/base/phrases.h"
#include "cli/export/export.h"
#include "cli/run/run_apart.h"

struct errand {
    const struct exporter *exporter;
    const char *directory;
    bool is_quiet;
};

/* Each once. NULL, after saying so, if one is unknown. */
static GPtrArray *list_exporters(const char *formats)
{
    g_autoptr(GPtrArray) exporters = g_ptr_array_new();
    g_auto(GStrv) names = g_strsplit(formats, ",", -1);
    for (char **name = names; *name; name++) {
        if (!*g_strstrip(*name))
            continue;
        const struct exporter *exporter = export_choose(*name);
        if (!exporter)
            return NULL;
        if (!g_ptr_array_find(exporters, exporter, NULL))
            g_ptr_array_add(exporters, (void *)exporter);
    }
    if (exporters->len == 0)
        say("--export needs a format, such as cubex");
    return exporters->len ? g_steal_pointer(&exporters) : NULL;
}

bool run_export_check(const struct run_settings *settings)
{
    g_autoptr(GPtrArray) exporters = settings->exports ? list_exporters(settings->exports) : NULL;
    for (guint i = 0; exporters && i < exporters->len; i++) {
        const struct exporter *exporter = exporters->pdata[i];
        if (!exporter->write_job && !json_object_get(settings->used, "trace")) {
            say("--export %s writes a trace, so it needs --trace", exporter->name);
            return false;
        }
    }
    return exporters || !settings->exports;
}

static int write_file(const void *context)
{
    const struct errand *errand = context;
    struct error err;
    g_autofree char *path =
        g_build_filename(errand->directory, errand->exporter->default_name, NULL);
    if (!export_directory(errand->directory, errand->exporter, path, &err))
        return fail(&err);
    if (!errand->is_quiet)
        say("exported %s", path);
    return EXIT_SUCCESS;
}

void run_export_finish(const struct run_settings *settings, const struct child *child,
                       const char *shown)
{
    g_autoptr(GPtrArray) exporters = settings->exports ? list_exporters(settings->exports) : NULL;
    g_autofree char *word = phrase_operand(shown);
    for (guint i = 0; exporters && child->signal_fd >= 0 && i < exporters->len; i++) {
        const struct errand errand = {exporters->pdata[i], shown, settings->is_quiet};
        if (!errand.exporter->belongs_to_experiment && /* or it is there already */
            run_apart(child, write_file, &errand) != EXIT_SUCCESS)
            say("%s was not written; try again with: perfctl export %s --format %s",
                errand.exporter->default_name, word, errand.exporter->name);
    }
}
