/* spool.list and spool.read: a job's spool, for a user who cannot read the daemon's files. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/requests/query.h"
#include "daemon/requests/requests.h"
#include "lib/analysis/core/result.h"
#include "lib/spool/copy.h"
#include "lib/spool/spool.h"
#include "lib/store/catalog.h"
#include "schema/control.h"

/* Not from the job's database, which would have to be read for every piece. */
static char *spool_dir_of(struct query *query)
{
    if (!query->id || !query->id[0] || query->id[strspn(query->id, G_CSET_DIGITS)]) {
        error_set(&query->error, ERROR_INVALID, "%s needs \"job\", an id", query->request->name);
        return NULL;
    }
    const struct job kept = {.id = query->id, .uid = query->request->uid, .directory = ""};
    g_autofree char *dir = catalog_store_dir(query->state_dir, &kept);
    return g_build_filename(dir, SPOOL_DIR, NULL);
}

static json_t *answer_list(struct query *query)
{
    g_autofree char *dir = spool_dir_of(query);
    g_auto(GStrv) names = dir ? spool_copy_order(dir, &query->error) : NULL;
    if (!names)
        return NULL;
    json_t *result = json_object(), *files = put_array(result, "files");
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(dir, *name, NULL);
        struct stat status;
        if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
            continue;
        json_t *file = add_object(files);
        put_text(file, "name", *name);
        put_count(file, "bytes", (uint64_t)status.st_size);
    }
    return result;
}

static GBytes *read_piece(const char *path, off_t offset, struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    g_autofree char *piece = g_malloc(CONTROL_SPOOL_PIECE);
    ssize_t size = fd < 0 ? -1 : pread(fd, piece, CONTROL_SPOOL_PIECE, offset);
    if (size < 0)
        error_set(err, errno == ENOENT ? ERROR_NOT_FOUND : ERROR_FAILED,
                  "the daemon cannot read %s: %s", path, g_strerror(errno));
    if (fd >= 0)
        close(fd);
    return size < 0 ? NULL : g_bytes_new_take(g_steal_pointer(&piece), (size_t)size);
}

static json_t *answer_read(struct query *query)
{
    const char *name = json_string_value(json_object_get(query->request->body, "name"));
    const json_t *offset = json_object_get(query->request->body, "offset");
    if (!name || strchr(name, '/') || !json_is_integer(offset) || json_integer_value(offset) < 0) {
        error_set(&query->error, ERROR_INVALID,
                  "spool.read needs a \"name\" that spool.list gave, and an \"offset\"");
        return NULL;
    }
    g_autofree char *dir = spool_dir_of(query);
    g_autofree char *path = dir ? g_build_filename(dir, name, NULL) : NULL;
    query->payload = path ? read_piece(path, json_integer_value(offset), &query->error) : NULL;
    return query->payload ? json_object() : NULL;
}

void handle_spool_list(struct request *request)
{
    query_submit(request, answer_list);
}

void handle_spool_read(struct request *request)
{
    query_submit(request, answer_read);
}
