#include "daemon/relay/unsent.h"

#include <fcntl.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/jobs/jobs.h"
#include "lib/base/host.h"
#include "lib/store/shelf.h"

#define JOBS_AT_ONCE 4

static char *folder_of(const struct daemon *daemon)
{
    g_autofree char *host = g_uri_escape_string(host_name(), NULL, FALSE);
    return g_build_filename(daemon->state_dir, "unsent", host, NULL);
}

void unsent_mark(const struct live_job *live, bool is_unsent)
{
    g_autofree char *folder = folder_of(live->daemon);
    g_autofree char *path = g_strdup_printf("%s/%u-%s", folder, live->job->uid, live->job->id);
    if (!is_unsent) {
        unlink(path);
        return;
    }
    g_mkdir_with_parents(folder, 0700);
    const int fd = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (fd >= 0)
        close(fd);
    else
        log_line("cannot write %s: %s", path, g_strerror(errno));
}

GArray *unsent_ids(const struct daemon *daemon, uid_t uid)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_autofree char *folder = folder_of(daemon), *prefix = g_strdup_printf("%u-", uid);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        const uint64_t id =
            g_str_has_prefix(name, prefix) ? shelf_parse_id(name + strlen(prefix)) : 0;
        if (id)
            g_array_append_val(ids, id);
    }
    return ids;
}

bool unsent_find(struct daemon *daemon, bool takes_up)
{
    g_autofree char *folder = folder_of(daemon);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    unsigned found = 0;
    for (const char *name; listing && found < JOBS_AT_ONCE && (name = g_dir_read_name(listing));) {
        char *dash;
        const uid_t uid = (uid_t)strtoul(name, &dash, 10);
        if (*dash != '-' || jobs_find_id(daemon->jobs, uid, dash + 1))
            continue;
        found++;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!takes_up)
            break;
        const struct live_job *live = jobs_take_up(daemon->jobs, uid, dash + 1);
        if (!live || !live->outflow)
            unlink(path);
    }
    return found > 0;
}
