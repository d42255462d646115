#include "cli/source/foreign.h"

#include "cli/base/progress.h"

struct foreign {
    char *given;
    char *found; /* the same, or the file in that folder */
    const struct importer *importer;
};

struct foreign *foreign_open(const char *path, struct error *err)
{
    struct foreign foreign;
    foreign.importer = importer_find(path, false, &foreign.found, err);
    if (!foreign.importer)
        return NULL;
    foreign.given = g_strdup(path);
    return g_memdup2(&foreign, sizeof foreign);
}

void foreign_close(struct foreign *foreign)
{
    if (!foreign)
        return;
    g_free(foreign->given);
    g_free(foreign->found);
    g_free(foreign);
}

struct job *foreign_job(const struct foreign *foreign, double time_unit_s, struct error *err)
{
    g_autofree char *doing = g_strconcat("reading ", foreign->found, NULL);
    const struct import_options options = {time_unit_s, progress_begin(doing)};
    struct job *job = importer_read(foreign->importer, foreign->found, &options, err);
    progress_end(options.progress);
    return job;
}

struct trace *foreign_trace(const struct foreign *foreign, struct error *err)
{
    g_autofree char *found = NULL;
    const struct importer *importer = importer_find(foreign->given, true, &found, err);
    if (!importer && err->code == ERROR_NOT_FOUND)
        error_set(err, ERROR_NOT_FOUND,
                  "%s is %s, which has no events; name an OTF2 archive, or record a trace with "
                  "perfctl run --trace",
                  foreign->found, foreign->importer->summary);
    return importer ? importer->open_trace(found, err) : NULL;
}
