#include "daemon/config/site_filter.h"

#include <sys/stat.h>
#include <unistd.h>

#include "daemon/config/config.h"
#include "lib/model/job_filters.h"

static bool check(const char *path, const char *text, size_t size, struct error *err)
{
    struct filter_error fault;
    struct filter *filter = filter_parse(text, size, NULL, &fault);
    if (!filter)
        return filter_error_explain(&fault, path, err);
    bool loads_tools = filter->tool_count > 0;
    filter_destroy(filter);
    return !loads_tools || error_set(err, ERROR_INVALID,
                                     "%s: a site's filter cannot have load_tool, which would load "
                                     "code into every job (put it in a job's own filter)",
                                     path);
}

static GBytes *read_checked(const char *path, struct error *err)
{
    size_t size;
    g_autoptr(GBytes) bytes = config_read_file(path, FILTER_BYTES_MAX >> 20, err);
    if (!bytes && err)
        error_set(err, err->code, "`filter` names no file that can be read: %s", err->message);
    const char *text = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    return text && check(path, text, size, err) ? g_steal_pointer(&bytes) : NULL;
}

bool site_filter_check(const char *path, struct error *err)
{
    g_autoptr(GBytes) bytes = path ? read_checked(path, err) : NULL;
    return !path || bytes;
}

static bool copy(const char *path, const char *published, struct error *err)
{
    size_t size;
    g_autoptr(GError) failure = NULL;
    g_autoptr(GBytes) bytes = read_checked(path, err);
    const char *text = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    if (!text)
        return false;
    if (!g_file_set_contents_full(published, text, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT,
                                  0644, &failure))
        return error_set(err, ERROR_FAILED, "%s", failure->message);
    chmod(published, 0644); /* whatever the umask, since every user's processes read it */
    return true;
}

bool site_filter_publish(const char *runtime_dir, const char *path, struct error *err)
{
    g_autofree char *published = g_build_filename(runtime_dir, WIRE_DEFAULT_FILTER, NULL);
    if (path && copy(path, published, err))
        return true;
    unlink(published);
    return !path;
}
