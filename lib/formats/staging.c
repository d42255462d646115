#include "lib/formats/staging.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/folders.h"

#define LOCK_TRIES 200
#define LOCK_PAUSE_US 10000
#define FOLDER_NAME_BYTES 200 /* of the destination's name, so that the whole fits NAME_MAX */

struct staging {
    const struct export_order *order;
    char *parent;
    bool has_made_parent;
    GPtrArray *names; /* the companions, then the main file */
    char *turn_file;
    char *folder;
    int folder_fd; /* locked while an export lives */
    char *path;
};

/* -1 if it is locked, or the file system has no locks. Closing it unlocks. */
static int lock_folder(const char *path)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) == 0)
        return fd;
    close(fd);
    return -1;
}

static void unlock_folder(int fd)
{
    if (fd >= 0)
        close(fd);
}

/* Exports to one place take turns at moving their files, and go ahead if they cannot lock. The
 * folder itself will not do, since a daemon locks its experiment directory. */
static int take_turn(const struct staging *staging)
{
    for (int i = 0; i < LOCK_TRIES; i++) {
        int fd = open(staging->turn_file, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        struct stat status;
        if (fd < 0 ||
            (flock(fd, LOCK_EX | LOCK_NB) == 0 ? fstat(fd, &status) != 0 || status.st_nlink > 0
                                               : errno != EWOULDBLOCK))
            return fd;
        close(fd);
        g_usleep(LOCK_PAUSE_US);
    }
    return -1;
}

static void end_turn(const struct staging *staging, int fd)
{
    if (fd < 0)
        return;
    unlink(staging->turn_file);
    close(fd);
}

static void remove_abandoned(const char *parent, const char *prefix)
{
    g_autoptr(GDir) dir = g_dir_open(parent, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        if (!g_str_has_prefix(name, prefix))
            continue;
        g_autofree char *path = g_build_filename(parent, name, NULL);
        int fd = lock_folder(path);
        if (fd >= 0)
            folder_remove(path);
        unlock_folder(fd);
    }
}

static GPtrArray *list_names(const struct export_order *order)
{
    const struct exporter *exporter = order->exporter;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    char *name = g_path_get_basename(order->path);
    for (const char *const *end = exporter->companions; end && *end; end++) {
        int stem = (int)(strlen(name) - strlen(exporter->suffix));
        g_ptr_array_add(names, g_strdup_printf("%.*s%s", stem, name, *end));
    }
    g_ptr_array_add(names, name);
    return names;
}

static const char *main_name(const struct staging *staging)
{
    return staging->names->pdata[staging->names->len - 1];
}

static bool matches_any(const char *const *patterns, const char *name)
{
    for (; patterns && *patterns; patterns++)
        if (g_pattern_match_simple(*patterns, name))
            return true;
    return false;
}

static bool refuse_existing(const char *path, struct error *err)
{
    return error_set(err, ERROR_INVALID, "%s exists; name another place with -o, or add --force",
                     path);
}

static bool is_exported_file(const struct exporter *exporter, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return matches_any(exporter->folder_files, name) && !g_file_test(path, G_FILE_TEST_IS_DIR);
}

static bool is_exported_folder(const struct exporter *exporter, const char *folder,
                               const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    bool is_exported = exporter->subfolders && g_pattern_match_simple(exporter->subfolders, name);
    g_autoptr(GDir) dir = is_exported ? g_dir_open(path, 0, NULL) : NULL;
    for (const char *inner; dir && (inner = g_dir_read_name(dir));)
        is_exported &= is_exported_file(exporter, path, inner);
    return dir && is_exported;
}

static bool check_folder(const struct export_order *order, const char *path, struct error *err)
{
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    if (!dir)
        return error_set(err, ERROR_INVALID, "the folder %s is in the way, and unreadable", path);
    bool is_empty = true;
    for (const char *name; (name = g_dir_read_name(dir)); is_empty = false) {
        if (!is_exported_file(order->exporter, path, name) &&
            !is_exported_folder(order->exporter, path, name))
            return error_set(err, ERROR_INVALID,
                             "the folder %s is in the way, and %s in it is no part of an export; "
                             "name another place with -o",
                             path, name);
    }
    return is_empty || order->may_replace || refuse_existing(path, err);
}

static bool check_place(const struct export_order *order, const char *path, struct error *err)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return true;
    if (S_ISDIR(status.st_mode))
        return check_folder(order, path, err);
    if (!S_ISREG(status.st_mode))
        return error_set(err, ERROR_INVALID,
                         "%s is in the way, and is no plain file; name another place with -o",
                         path);
    return order->may_replace || refuse_existing(path, err);
}

static bool check_places(const struct staging *staging, struct error *err)
{
    for (guint i = staging->names->len; i-- > 0;) {
        g_autofree char *path = g_build_filename(staging->parent, staging->names->pdata[i], NULL);
        if (!check_place(staging->order, path, err))
            return false;
    }
    return true;
}

static bool fail_with_errno(const struct staging *staging, struct error *err)
{
    return error_set(err, ERROR_FAILED, "cannot write %s: %s", staging->order->path,
                     g_strerror(errno));
}

static bool make_folder(struct staging *staging, struct error *err)
{
    const char *name = main_name(staging);
    g_autofree char *prefix = g_strdup_printf(".%.*s.unfinished-", FOLDER_NAME_BYTES, name);
    remove_abandoned(staging->parent, prefix);
    g_autofree char *folder = g_strdup_printf("%s/%sXXXXXX", staging->parent, prefix);
    if (!g_mkdtemp(folder))
        return fail_with_errno(staging, err);
    staging->folder_fd = lock_folder(folder);
    staging->path = g_build_filename(folder, name, NULL);
    staging->folder = g_steal_pointer(&folder);
    return true;
}

static bool prepare(struct staging *staging, struct error *err)
{
    staging->has_made_parent = !g_file_test(staging->parent, G_FILE_TEST_EXISTS);
    if (g_mkdir_with_parents(staging->parent, 0777) != 0)
        return fail_with_errno(staging, err);
    int turn = take_turn(staging);
    bool is_ready = check_places(staging, err) && make_folder(staging, err);
    end_turn(staging, turn);
    return is_ready;
}

struct staging *staging_create(const struct export_order *order, struct error *err)
{
    struct staging *staging = g_new0(struct staging, 1);
    staging->order = order;
    staging->parent = g_path_get_dirname(order->path);
    staging->names = list_names(order);
    staging->turn_file = g_strdup_printf("%s/.%.*s.exporting", staging->parent, FOLDER_NAME_BYTES,
                                         main_name(staging));
    staging->folder_fd = -1;
    if (prepare(staging, err))
        return staging;
    staging_destroy(staging);
    return NULL;
}

const char *staging_path(const struct staging *staging)
{
    return staging->path;
}

/* The old files go into the folder, the main one first, so that no mixture can be opened. */
static bool set_old_aside(const struct staging *staging)
{
    for (guint i = staging->names->len; i-- > 0;) {
        g_autofree char *old = g_build_filename(staging->parent, staging->names->pdata[i], NULL);
        g_autofree char *aside = g_strdup_printf("%s/.replaced-%u", staging->folder, i);
        if (rename(old, aside) != 0 && errno != ENOENT)
            return false;
    }
    return true;
}

static bool move_new_in(const struct staging *staging)
{
    for (guint i = 0; i < staging->names->len; i++) {
        g_autofree char *from = g_build_filename(staging->folder, staging->names->pdata[i], NULL);
        g_autofree char *to = g_build_filename(staging->parent, staging->names->pdata[i], NULL);
        if (rename(from, to) != 0)
            return false;
    }
    return true;
}

bool staging_publish(struct staging *staging, struct error *err)
{
    bool is_one_file = staging->names->len == 1 && !staging->order->exporter->folder_files;
    int turn = take_turn(staging);
    bool is_done = check_places(staging, err);
    if (is_done && !((is_one_file || set_old_aside(staging)) && move_new_in(staging)))
        is_done = fail_with_errno(staging, err);
    end_turn(staging, turn);
    return is_done;
}

void staging_destroy(struct staging *staging)
{
    if (staging->folder)
        folder_remove(staging->folder);
    unlock_folder(staging->folder_fd);
    if (staging->has_made_parent)
        rmdir(staging->parent); /* unless the export is in it */
    g_ptr_array_unref(staging->names);
    g_free(staging->parent);
    g_free(staging->turn_file);
    g_free(staging->folder);
    g_free(staging->path);
    g_free(staging);
}
