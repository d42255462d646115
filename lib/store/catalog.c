/* Users, and the ids of their jobs. */
#include "lib/store/catalog.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

static bool cannot_record(const char *dir, const char *cause, struct error *err)
{
    return error_set(err, ERROR_FAILED,
                     "cannot keep the list of jobs in %s: %s; set PERFD_STATE_DIR to a directory "
                     "that you can write",
                     dir, cause);
}

static bool make_private(const char *dir, struct error *err)
{
    struct stat status;
    if (g_mkdir_with_parents(dir, 0700) != 0 || lstat(dir, &status) != 0)
        return cannot_record(dir, g_strerror(errno), err);
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid())
        return cannot_record(dir, "it is a link, or belongs to another user", err);
    if ((status.st_mode & 0077) != 0 && chmod(dir, 0700) != 0)
        return cannot_record(dir, g_strerror(errno), err);
    return true;
}

char *catalog_allocate(const char *state_dir, uid_t uid, uint64_t after, struct error *err)
{
    const struct shelf shelf = {state_dir, uid};
    g_autofree char *dir = shelf_path(shelf, "");
    struct error cause;
    if (!make_private(dir, err))
        return NULL;
    const uint64_t floor = strcmp(state_dir, SYSTEM_STATE_DIR) == 0 ? SYSTEM_IDS_AFTER : 0;
    const uint64_t id = shelf_take_id(shelf, MAX(floor, after), &cause);
    if (id)
        return g_strdup_printf("%" PRIu64, id);
    cannot_record(dir, cause.message, err);
    return NULL;
}

void catalog_release(const char *state_dir, uid_t uid, const char *id)
{
    /* The directory of an id that was used is not empty, and stays. */
    g_autofree char *path =
        shelf_parse_id(id) ? shelf_path((struct shelf){state_dir, uid}, id) : NULL;
    if (path)
        rmdir(path);
}

uint64_t catalog_stored_bytes(const char *state_dir, uid_t uid)
{
    struct catalog_index *index = catalog_index_load((struct shelf){state_dir, uid});
    const uint64_t bytes = catalog_index_bytes(index);
    catalog_index_destroy(index);
    return bytes;
}

GArray *catalog_users(const char *state_dir)
{
    g_autoptr(GArray) numbers = shelf_users(state_dir);
    GArray *users = g_array_new(FALSE, FALSE, sizeof(uid_t));
    for (uint32_t index = numbers->len; index-- > 0;) {
        uid_t uid = (uid_t)g_array_index(numbers, uint64_t, index);
        g_array_append_val(users, uid);
    }
    return users;
}

json_t *catalog_users_json(const char *state_dir)
{
    g_autoptr(GArray) users = catalog_users(state_dir);
    json_t *uids = json_array();
    for (guint i = 0; i < users->len; i++)
        json_array_append_new(uids, json_integer(g_array_index(users, uid_t, i)));
    return uids;
}

int catalog_compare_ids(const char *a, const char *b)
{
    size_t a_digits = strlen(a), b_digits = strlen(b);
    return a_digits == b_digits ? strcmp(a, b) : a_digits < b_digits ? -1 : 1;
}
