#include "lib/formats/importer.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/formats/caliper.h"
#include "lib/formats/csv.h"
#include "lib/formats/cubex.h"
#include "lib/formats/folded.h"
#include "lib/formats/hatchet.h"
#include "lib/formats/misfit.h"
#include "lib/formats/otf2_reader.h"
#include "lib/formats/speedscope.h"
#include "lib/formats/tau.h"
#include "lib/spool/decoder/spool_trace.h"
#include "lib/spool/files.h"
#include "lib/trace/profile.h"

static bool spool_probe(const struct import_candidate *candidate)
{
    g_autoptr(GArray) files = candidate->is_folder ? spool_files_list(candidate->path) : NULL;
    return files && files->len > 0;
}

static const struct importer importers[] = {
    {"spool", "a trace's spool", spool_probe, .open_trace = spool_trace_open},
    {"otf2", "an OTF2 archive", otf2_probe, .open_trace = otf2_trace_open},
    {"cubex", "a Cube profile", cubex_probe, .read = cubex_read},
    {"cali", "Caliper's .cali", cali_probe, .read = cali_read},
    {"caliper", "Caliper's json-split", json_split_probe, .read = json_split_read},
    {"hatchet", "Hatchet's JSON", hatchet_probe, .read = hatchet_read},
    {"tau", "a TAU profile", tau_probe, .read = tau_read},
    {"csv", "perfd's CSV", csv_probe, .read = csv_read},
    {"speedscope", "a speedscope file", speedscope_probe, .read = speedscope_read},
    {"folded", "folded stacks", folded_probe, .read = folded_read},
};

const struct importer *importer_at(size_t index)
{
    return index < G_N_ELEMENTS(importers) ? &importers[index] : NULL;
}

static char *advise_formats(void)
{
    GString *text = g_string_new("name a job id, the directory that holds a profile.db");
    for (size_t i = 0; i < G_N_ELEMENTS(importers); i++)
        g_string_append_printf(text, "%s%s", i + 1 < G_N_ELEMENTS(importers) ? ", " : " or ",
                               importers[i].summary);
    return g_string_free(text, FALSE);
}

/* Pipes and devices are of no format, and are not opened. */
static const struct importer *probe(const char *path, bool needs_trace, struct error *err)
{
    char start[IMPORT_PROBE_BYTES + 1] = "";
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        return NULL;
    int fd = exists ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    ssize_t size = fd < 0 ? -1 : S_ISDIR(status.st_mode) ? 0 : read(fd, start, IMPORT_PROBE_BYTES);
    if (size < 0)
        error_set(err, ERROR_FAILED, "cannot read %s: %s", path, g_strerror(errno));
    if (fd >= 0)
        close(fd);
    if (size < 0)
        return NULL;
    const struct import_candidate candidate = {path, S_ISDIR(status.st_mode), start, (size_t)size};
    for (size_t i = 0; i < G_N_ELEMENTS(importers); i++)
        if ((!needs_trace || importers[i].open_trace) && importers[i].probe(&candidate))
            return &importers[i];
    if (err && !needs_trace && !candidate.is_folder) {
        g_autofree char *formats = advise_formats();
        misfit_explain(&candidate, formats, err);
    }
    return NULL;
}

static const struct importer *find_in_folder(const char *folder, bool needs_trace, char **found,
                                             struct error *err)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    const struct importer *best = NULL;
    g_autofree char *first = NULL, *second = NULL;
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        const struct importer *importer =
            g_file_test(path, G_FILE_TEST_IS_REGULAR) ? probe(path, needs_trace, NULL) : NULL;
        if (importer && (!best || importer < best)) {
            best = importer;
            g_clear_pointer(&first, g_free);
            g_clear_pointer(&second, g_free);
        }
        if (importer && importer == best && !second)
            *(first ? &second : &first) = g_steal_pointer(&path);
    }
    if (second) {
        error_set(err, ERROR_INVALID, "%s holds several runs, such as %s and %s; name one", folder,
                  first, second);
        return NULL;
    }
    *found = g_steal_pointer(&first);
    return best;
}

static void explain_no_format(const char *path, struct error *err)
{
    g_autofree char *formats = advise_formats();
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    error_set(err, ERROR_NOT_FOUND, "%s is %s, and of no format that perfd reads; %s", path,
              is_folder ? "not an experiment directory" : "no experiment", formats);
}

const struct importer *importer_find(const char *path, bool needs_trace, char **found,
                                     struct error *err)
{
    struct error why = {.code = ERROR_NOT_FOUND};
    const struct importer *importer = probe(path, needs_trace, &why);
    *found = importer ? g_strdup(path) : NULL;
    if (!importer && g_file_test(path, G_FILE_TEST_IS_DIR))
        importer = find_in_folder(path, needs_trace, found, &why);
    if (!importer && why.message[0])
        error_set(err, why.code, "%s", why.message);
    else if (!importer)
        explain_no_format(path, err);
    return importer;
}

static struct job *profile_of(const struct importer *importer, const char *path,
                              struct progress *progress, struct error *err)
{
    struct trace *trace = importer->open_trace(path, err);
    struct job *job = trace ? trace_profile(trace, progress, err) : NULL;
    trace_close(trace);
    return job;
}

static void add_setting(struct job *job, const char *key, const char *value)
{
    const struct metadatum setting = {job_text(job, key), job_text(job, value)};
    g_array_append_val(job->settings, setting);
}

struct job *importer_read(const struct importer *importer, const char *path,
                          const struct import_options *options, struct error *err)
{
    struct job *job = importer->read ? importer->read(path, options, err)
                                     : profile_of(importer, path, options->progress, err);
    if (!job)
        return NULL;
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *name = g_path_get_basename(absolute);
    job->id = job_text(job, name);
    job->uid = geteuid();
    job->state = JOB_IMPORTED;
    add_setting(job, IMPORT_FORMAT, importer->name);
    add_setting(job, IMPORT_PATH, absolute);
    if (options->time_unit_s > 0 && importer->open_trace)
        job_warn(job, "--time-unit was ignored, since a trace states its own");
    return job;
}
