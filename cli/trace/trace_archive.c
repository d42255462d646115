#include "cli/trace/trace_archive.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/export/export.h"
#include "lib/store/experiment.h"
#include "lib/trace/anchor.h"

static bool names_anchor(struct archive_place place)
{
    return place.output && g_str_has_suffix(place.output, OTF2_SUFFIX);
}

/* An archive X.otf2 is also X.def and the folder X. */
static bool is_anchor_free(const char *anchor, struct error *err)
{
    static const char *const suffixes[] = {OTF2_SUFFIX, ".def", ""};
    const int stem = (int)(strlen(anchor) - strlen(OTF2_SUFFIX));
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        g_autofree char *path = g_strdup_printf("%.*s%s", stem, anchor, suffixes[i]);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return error_set(err, ERROR_INVALID,
                             "cannot write %s: %s is in the way; choose another name", anchor,
                             path);
    }
    return true;
}

bool trace_archive_check(struct archive_place place, struct error *err)
{
    if (!place.output)
        return true;
    if (names_anchor(place))
        return is_anchor_free(place.output, err);
    const bool existed = g_file_test(place.output, G_FILE_TEST_EXISTS);
    const bool is_free = experiment_claim(place.output, err);
    if (is_free && !existed)
        rmdir(place.output);
    return is_free;
}

/* STEM-1, or the first after it that is not there. */
static char *make_numbered(const char *stem, struct error *err)
{
    for (unsigned number = 1;; number++) {
        g_autofree char *dir = g_strdup_printf("%s-%u", stem, number);
        if (mkdir(dir, 0777) == 0)
            return g_steal_pointer(&dir);
        if (errno != EEXIST) {
            error_set(err, ERROR_FAILED, "cannot make %s: %s; name another directory with -o", dir,
                      g_strerror(errno));
            return NULL;
        }
    }
}

static char *make_directory(const char *experiment, const char *id, struct archive_place place,
                            struct error *err)
{
    if (place.output)
        return experiment_claim(place.output, err) ? g_strdup(place.output) : NULL;
    if (experiment && !place.is_dump)
        return g_strdup(experiment);
    g_autofree char *stem = experiment ? g_build_filename(experiment, "dump", NULL)
                                       : g_strconcat("perfd-trace-", id, NULL);
    return make_numbered(stem, err);
}

static char *choose_anchor(const struct source *source, const char *id, struct archive_place place,
                           struct error *err)
{
    if (names_anchor(place))
        return is_anchor_free(place.output, err) ? g_strdup(place.output) : NULL;
    g_autofree char *dir = make_directory(source_directory(source), id, place, err);
    return dir ? g_build_filename(dir, OTF2_ANCHOR_FILE, NULL) : NULL;
}

char *trace_archive_write(struct source *source, const char *id, struct archive_place place,
                          struct error *err)
{
    const char *spool = source_spool(source, err);
    g_autofree char *anchor = spool ? choose_anchor(source, id, place, err) : NULL;
    if (!anchor)
        return NULL;
    if (export_experiment_trace(spool, anchor, err))
        return g_canonicalize_filename(anchor, NULL);
    g_autofree char *dir = g_path_get_dirname(anchor);
    if (!place.output)
        rmdir(dir); /* if it was made for this archive */
    return NULL;
}
