/* A job's record, and the results that it leads to. */
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/fields.h"
#include "lib/base/text.h"
#include "lib/store/catalog.h"
#include "lib/store/store.h"

#define RECORD_VERSION 1

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

static char *job_dir(const char *state_dir, uid_t uid, const char *id)
{
    return shelf_path((struct shelf){state_dir, uid}, id);
}

static char *entry_path(const char *state_dir, uid_t uid, const char *id)
{
    g_autofree char *dir = job_dir(state_dir, uid, id);
    return g_build_filename(dir, SHELF_RECORD, NULL);
}

static char *id_text(uint64_t id)
{
    return g_strdup_printf("%" PRIu64, id);
}

char *catalog_store_dir(const char *state_dir, const struct job *job)
{
    return *job->directory ? g_strdup(job->directory) : job_dir(state_dir, job->uid, job->id);
}

/* A name that the monotonic clock has only until the host starts again, or NULL. */
static char *boot_name(void)
{
    g_autofree char *id = NULL, *space = g_file_read_link("/proc/self/ns/time", NULL);
    return g_file_get_contents("/proc/sys/kernel/random/boot_id", &id, NULL, NULL)
               ? g_strjoin(" ", g_strchomp(id), space, NULL)
               : NULL;
}

/* A job keeps the time that it began with, though the wall clock be set between two daemons. */
static int64_t epoch_in(const json_t *entry)
{
    g_autofree char *boot = boot_name();
    const int64_t epoch_ns = integer_at(entry, "epoch_ns");
    return boot && text_is(entry, "boot", boot) && epoch_ns > 0 && epoch_ns < INT64_MAX / 2
               ? epoch_ns
               : 0;
}

static bool write_entry(const char *state_dir, const struct job *job, json_t *summary,
                        struct error *err)
{
    g_autofree char *boot = boot_name();
    g_autoptr(json_t) entry =
        json_pack("{si sO so so ss? sI}", "version", RECORD_VERSION, "summary", summary, "token",
                  text_json(job->token), "directory", text_json(job->directory), "boot", boot,
                  "epoch_ns", (json_int_t)job->epoch_ns);
    g_autofree char *text = json_dumps(entry, JSON_INDENT(2));
    g_autofree char *path = entry_path(state_dir, job->uid, job->id);
    if (!text)
        return error_set(err, ERROR_FAILED, "cannot write %s: the job has no summary", path);
    g_autoptr(GError) failure = NULL;
    return g_file_set_contents_full(
               path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
               0600, &failure) ||
           error_set(err, ERROR_FAILED, "cannot write %s: %s", path, failure->message);
}

/* The mark stays if the index cannot be written: readers then go by the record. */
bool catalog_update(const char *state_dir, const struct job *job, json_t *summary,
                    struct error *err)
{
    const struct shelf shelf = {state_dir, job->uid};
    const uint64_t id = shelf_parse_id(job->id);
    if (!id)
        return error_set(err, ERROR_INVALID, "\"%s\" is not a job id", job->id);
    if (!shelf_mark(shelf, id, err))
        return false;
    g_autofree char *dir = shelf_job_dir(shelf, id);
    mkdir(dir, 0700); /* a late rank may have revived a job while it was being pruned */
    if (!write_entry(state_dir, job, summary, err))
        return false;
    if (job->state != JOB_RUNNING && catalog_index_add(shelf, id))
        shelf_unmark(shelf, id);
    return true;
}

/* The strings and the summary belong to `json`. */
struct entry {
    json_t *json;
    json_t *summary;
    const char *token;
    const char *directory;
};

static bool load_entry(const char *state_dir, uid_t uid, const char *id, struct entry *entry,
                       struct error *err)
{
    *entry = (struct entry){.token = "", .directory = ""};
    g_autofree char *path = entry_path(state_dir, uid, id);
    struct stat status;
    if (stat(path, &status) != 0) {
        if (errno == ENOENT || errno == ENOTDIR)
            return error_set(err, ERROR_NOT_FOUND, "no job %s; perfctl jobs lists yours", id);
        return error_set(err, ERROR_FAILED, "cannot read %s: %s", path, g_strerror(errno));
    }
    entry->json = S_ISREG(status.st_mode) ? json_load_file(path, 0, NULL) : NULL;
    const double version = json_number_value(json_object_get(entry->json, "version"));
    if (version > RECORD_VERSION) {
        g_clear_pointer(&entry->json, json_decref);
        return error_set(err, ERROR_INVALID,
                         "the record of job %s has version %g, and this perfd knows only versions "
                         "up to %d; use a newer perfd",
                         id, version, RECORD_VERSION);
    }
    if (json_unpack(entry->json, "{so ss ss}", "summary", &entry->summary, "token", &entry->token,
                    "directory", &entry->directory) == 0 &&
        g_strcmp0(json_string_value(json_object_get(entry->summary, "id")), id) == 0)
        return true;
    g_clear_pointer(&entry->json, json_decref);
    return error_set(err, ERROR_FAILED,
                     "the record of job %s, %s, is damaged; name its experiment directory instead",
                     id, path);
}

json_t *catalog_summary(struct shelf shelf, uint64_t id)
{
    struct entry entry;
    g_autofree char *text = id_text(id);
    if (!load_entry(shelf.state_dir, shelf.uid, text, &entry, NULL))
        return NULL;
    json_t *summary = json_incref(entry.summary);
    json_decref(entry.json);
    return summary;
}

static struct job *read_results(const char *dir, const char *id, const char *token,
                                struct error *err)
{
    struct error cause;
    struct job *job = store_read(dir, &cause);
    if (job && strcmp(job->token, token) == 0 && strcmp(job->id, id) == 0)
        return job;
    if (job) {
        job_destroy(job);
        error_set(err, ERROR_FAILED,
                  "the results of job %s are no longer in %s, which now holds another job; if you "
                  "moved them, name their directory instead",
                  id, dir);
    } else if (cause.code == ERROR_NOT_FOUND) {
        error_set(err, ERROR_FAILED,
                  "the results of job %s were moved or deleted from %s; if you moved them, name "
                  "their directory instead",
                  id, dir);
    } else {
        error_set(err, cause.code, "job %s: %s", id, cause.message);
    }
    return NULL;
}

static struct job *read_by_id(const char *state_dir, uid_t uid, const char *id, struct error *err)
{
    struct entry entry;
    if (!load_entry(state_dir, uid, id, &entry, err))
        return NULL;
    g_autofree char *dir =
        *entry.directory ? g_strdup(entry.directory) : job_dir(state_dir, uid, id);
    struct job *job = read_results(dir, id, entry.token, err);
    if (job)
        job->epoch_ns = epoch_in(entry.json);
    json_decref(entry.json);
    return job;
}

char *catalog_newest(const char *state_dir, uid_t uid)
{
    g_autoptr(GArray) ids = shelf_ids((struct shelf){state_dir, uid});
    for (uint32_t index = 0; index < ids->len; index++) {
        /* An id may be taken and have no job yet. */
        g_autofree char *id = id_text(g_array_index(ids, uint64_t, index));
        g_autofree char *path = entry_path(state_dir, uid, id);
        if (access(path, F_OK) == 0)
            return g_steal_pointer(&id);
    }
    return NULL;
}

static struct job *read_newest(const char *state_dir, uid_t uid, struct error *err)
{
    g_autofree char *id = catalog_newest(state_dir, uid);
    if (id)
        return read_by_id(state_dir, uid, id, err);
    error_set(err, ERROR_NOT_FOUND, "no jobs yet; start one with perfctl run -- COMMAND");
    return NULL;
}

struct job *catalog_read(const char *state_dir, uid_t uid, const char *id, struct error *err)
{
    if (!id)
        return read_newest(state_dir, uid, err);
    if (shelf_parse_id(id))
        return read_by_id(state_dir, uid, id, err);
    g_autofree char *shown = text_valid(id, strnlen(id, 64));
    error_set(err, ERROR_NOT_FOUND, "no job %s; perfctl jobs lists yours", shown);
    return NULL;
}
