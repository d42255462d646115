#include "daemon/jobs/litter.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "lib/wire/pending_room.h"
#include "schema/wire.h"

#define STRAY_AGE_S 60 /* a client renames its draft within moments */

struct litter {
    int dir_fd;
    char *dir;
    struct pending_room room;
    GHashTable *kept_units; /* by uid */
    GHashTable *named;      /* the uids that the log has had */
};

struct litter *litter_create(const char *dir)
{
    const int fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    struct litter *litter = g_new(struct litter, 1);
    *litter = (struct litter){fd, g_strdup(dir), pending_room_of(fd, 0),
                              g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    return litter;
}

void litter_destroy(struct litter *litter)
{
    close(litter->dir_fd);
    g_free(litter->dir);
    g_hash_table_unref(litter->kept_units);
    g_hash_table_unref(litter->named);
    g_free(litter);
}

static bool take_room(struct litter *litter, const struct stat *status)
{
    void *uid = GUINT_TO_POINTER(status->st_uid);
    const uint64_t units = GPOINTER_TO_SIZE(g_hash_table_lookup(litter->kept_units, uid)) +
                           pending_room_units(litter->room, (uint64_t)status->st_blocks * 512);
    if (units <= litter->room.allowed_units)
        g_hash_table_insert(litter->kept_units, uid, GSIZE_TO_POINTER(units));
    else if (g_hash_table_add(litter->named, uid))
        log_about(status->st_uid, "uid %u has more than its share of %s; the rest is removed",
                  status->st_uid, litter->dir);
    return units <= litter->room.allowed_units;
}

/* A tally counts the reports that no daemon has read. */
static bool is_stale(const char *name, const struct stat *status)
{
    return S_ISDIR(status->st_mode) || g_str_has_suffix(name, PENDING_TALLY_SUFFIX) ||
           (!g_str_has_suffix(name, WIRE_PENDING_SUFFIX) &&
            llabs(time(NULL) - status->st_mtime) > STRAY_AGE_S);
}

void litter_judge(struct litter *litter, const char *name)
{
    struct stat status;
    if (fstatat(litter->dir_fd, name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        (!is_stale(name, &status) && take_room(litter, &status)))
        return;
    if (unlinkat(litter->dir_fd, name, S_ISDIR(status.st_mode) ? AT_REMOVEDIR : 0) != 0 &&
        errno == ENOTEMPTY && g_hash_table_add(litter->named, GUINT_TO_POINTER(status.st_uid)))
        log_about(status.st_uid, "uid %u keeps a folder in %s, which only they or root can remove",
                  status.st_uid, litter->dir);
}
