#include "cli/source/job_spool.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/source/order.h"
#include "schema/control.h"

struct fetch {
    struct connection *connection;
    const char *id;
    const char *dir;
    struct progress *progress;
    uint64_t done;
    uint64_t total;
    bool was_trimmed; /* the flight recorder has removed a file since it was listed */
};

bool job_spool_flush(struct connection *connection, const char *id, struct error *err)
{
    json_auto_t *request = json_pack("{ss}", "job", id);
    json_auto_t *result = connection_request_spooled(connection, "trace.flush", request, err);
    const json_t *outcomes = json_object_get(result, "outcomes");
    for (size_t i = 0; i < json_array_size(outcomes); i++) {
        const json_t *outcome = json_array_get(outcomes, i);
        if (!text_is(outcome, "outcome", "applied"))
            say("warning: the latest events of %s may be missing (%s)",
                text_or(outcome, "ranks_text", ""), order_why_pending(outcome));
    }
    return result || (err->code == ERROR_NOT_FOUND && !connection_is_broken(connection));
}

static bool write_at(int fd, GBytes *piece, off_t offset)
{
    size_t size;
    const char *bytes = g_bytes_get_data(piece, &size);
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(fd, bytes + done, size - done, offset + (off_t)done);
        if (count < 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

static bool cannot_write(const char *path, struct error *err)
{
    return error_set(err, ERROR_FAILED, "cannot write %s: %s", path, g_strerror(errno));
}

/* To the end that the file has now, as those before it in the list may refer to that. */
static bool fetch_rest(struct fetch *fetch, const json_t *file, int fd, const char *path,
                       struct error *err)
{
    const off_t size = integer_at(file, "bytes");
    for (off_t offset = lseek(fd, 0, SEEK_END);;) {
        g_autoptr(GBytes) piece = NULL;
        json_auto_t *request = json_pack("{ss ss sI}", "job", fetch->id, "name",
                                         text_at(file, "name"), "offset", (json_int_t)offset);
        json_auto_t *result =
            connection_request(fetch->connection, "spool.read", request, &piece, err);
        if (!result && (err->code != ERROR_NOT_FOUND || connection_is_broken(fetch->connection)))
            return false;
        if (!result) {
            fetch->was_trimmed = true;
            return unlink(path) == 0 || cannot_write(path, err);
        }
        if (!piece || g_bytes_get_size(piece) == 0)
            break;
        if (!write_at(fd, piece, offset))
            return cannot_write(path, err);
        offset += (off_t)g_bytes_get_size(piece);
        progress_tell(fetch->progress, fetch->done + (uint64_t)MIN(offset, size), fetch->total);
        if (g_bytes_get_size(piece) < CONTROL_SPOOL_PIECE)
            break;
    }
    fetch->done += (uint64_t)size;
    return true;
}

static bool fetch_file(struct fetch *fetch, const json_t *file, struct error *err)
{
    const char *name = text_at(file, "name");
    if (!name || strchr(name, '/'))
        return error_set(err, ERROR_FAILED, "the daemon's list of the spool is malformed");
    g_autofree char *path = g_build_filename(fetch->dir, name, NULL);
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0644);
    if (fd < 0)
        return cannot_write(path, err);
    bool is_fetched = fetch_rest(fetch, file, fd, path, err);
    return (close(fd) == 0 || cannot_write(path, err)) && is_fetched;
}

static bool fetch_listed(struct fetch *fetch, struct error *err)
{
    json_auto_t *request = json_pack("{ss}", "job", fetch->id);
    json_auto_t *result = connection_request(fetch->connection, "spool.list", request, NULL, err);
    if (!result)
        return false;
    if (mkdir(fetch->dir, 0777) != 0 && errno != EEXIST)
        return cannot_write(fetch->dir, err);
    const json_t *files = json_object_get(result, "files");
    fetch->done = fetch->total = 0;
    for (size_t i = 0; i < json_array_size(files); i++)
        fetch->total += (uint64_t)integer_at(json_array_get(files, i), "bytes");
    for (size_t i = 0; i < json_array_size(files); i++)
        if (!fetch_file(fetch, json_array_get(files, i), err))
            return false;
    return true;
}

bool job_spool_fetch(struct connection *connection, const char *id, const char *spool_dir,
                     struct progress *progress, struct error *err)
{
    struct fetch fetch = {connection, id, spool_dir, .progress = progress};
    /* The second round gets the spool's note of that, without which the hole would count as a loss.
     */
    return fetch_listed(&fetch, err) && (!fetch.was_trimmed || fetch_listed(&fetch, err));
}
