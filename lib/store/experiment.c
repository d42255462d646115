#include "lib/store/experiment.h"

#include <dirent.h>
#include <errno.h>
#include <time.h>
#include <unistd.h>

#include "lib/base/text.h"
#include "lib/store/database.h"
#include "lib/store/store.h"

static void format_time(char *out, size_t size, int64_t time_ns, bool for_name)
{
    time_t seconds = (time_t)(time_ns / 1000000000);
    struct tm local = {0};
    localtime_r(&seconds, &local);
    if (strftime(out, size, for_name ? "%Y%m%d_%H%M" : "%Y-%m-%d %H:%M:%S %z", &local) == 0)
        *out = '\0';
}

char *experiment_default_name(const char *id, int64_t start_ns)
{
    char stamp[32];
    format_time(stamp, sizeof stamp, start_ns, true);
    return g_strdup_printf("perfd-%s_%s", stamp, id);
}

static bool is_empty(DIR *listing)
{
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            return false;
    return true;
}

static bool refuse(const char *dir, const char *cause, struct error *err)
{
    return error_set(err, ERROR_INVALID,
                     "cannot save to %s: %s; choose a new or empty directory that you can write",
                     dir, cause);
}

bool experiment_claim(const char *dir, struct error *err)
{
    if (!*dir)
        return refuse("\"\"", "the name is empty", err);
    DIR *listing = g_mkdir_with_parents(dir, 0777) == 0 ? opendir(dir) : NULL;
    if (!listing)
        return refuse(dir, g_strerror(errno), err);
    bool empty = is_empty(listing);
    closedir(listing);
    if (!empty)
        return refuse(dir, "it is not empty", err);
    struct error cause;
    g_autofree char *path = g_build_filename(dir, STORE_FILE, NULL);
    if (!database_path_fits(path, &cause))
        return error_set(err, cause.code, "cannot save to %.100s...: %s; choose a shorter one", dir,
                         cause.message);
    return access(dir, W_OK | X_OK) == 0 || refuse(dir, g_strerror(errno), err);
}

static bool write_file(const char *dir, const char *name, GBytes *content,
                       GFileSetContentsFlags flags, struct error *err)
{
    g_autofree char *path = g_build_filename(dir, name, NULL);
    g_autoptr(GError) failure = NULL;
    size_t size;
    const char *data = g_bytes_get_data(content, &size);
    /* The mode is the one that SQLite gives its files. */
    return g_file_set_contents_full(path, data, (gssize)size,
                                    G_FILE_SET_CONTENTS_CONSISTENT | flags, 0644, &failure) ||
           error_set(err, ERROR_FAILED, "cannot write %s: %s", path, failure->message);
}

bool experiment_write_file(const char *dir, const char *name, GBytes *content, struct error *err)
{
    return write_file(dir, name, content, G_FILE_SET_CONTENTS_ONLY_EXISTING, err);
}

static void append_line(GString *text, const char *key, const char *value)
{
    g_autofree char *line = g_strdup_printf("%s = %s", key, value);
    g_autofree char *printable = text_printable(line);
    g_string_append_printf(text, "%s\n", printable);
}

bool experiment_write_settings(const char *dir, const struct job *job, struct error *err)
{
    char started[64];
    format_time(started, sizeof started, job->start_ns, false);
    GString *text = g_string_new("[job]\n");
    append_line(text, "id", job->id);
    append_line(text, "command", job->command);
    append_line(text, "host", job->host);
    append_line(text, "started", started);
    g_string_append(text, "\n[settings]\n");
    for (uint32_t index = 0; index < job->settings->len; index++) {
        const struct metadatum *setting = &g_array_index(job->settings, struct metadatum, index);
        append_line(text, setting->key, setting->value);
    }
    g_autoptr(GBytes) content = g_string_free_to_bytes(text);
    return experiment_write_file(dir, EXPERIMENT_SETTINGS_FILE, content, err);
}

bool experiment_save(const char *dir, sqlite3 *db, struct error *err)
{
    g_autoptr(GBytes) image = database_bytes(db, err);
    struct job *job = image ? store_read_database(db, err) : NULL;
    if (!job)
        return false;
    bool saved = write_file(dir, STORE_FILE, image, G_FILE_SET_CONTENTS_DURABLE, err) &&
                 experiment_write_settings(dir, job, err);
    job_destroy(job);
    return saved;
}
