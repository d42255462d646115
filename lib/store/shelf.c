#include "lib/store/shelf.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/compare.h"
#include "lib/base/folders.h"
#include "lib/store/store.h"

#define MARKS "running"
#define PRUNED "pruned"
#define LAST "last"
#define ID_MAX INT64_MAX

static bool parse_number(const char *text, uint64_t min, uint64_t max, uint64_t *number)
{
    return (text[0] != '0' || text[1] == '\0') &&
           g_ascii_string_to_unsigned(text, 10, min, max, number, NULL);
}

uint64_t shelf_parse_id(const char *text)
{
    uint64_t id;
    return text && parse_number(text, 1, ID_MAX, &id) ? id : 0;
}

char *shelf_path(struct shelf shelf, const char *name)
{
    return g_strdup_printf("%s/jobs/%u%s%s", shelf.state_dir, shelf.uid, *name ? "/" : "", name);
}

char *shelf_job_dir(struct shelf shelf, uint64_t id)
{
    return g_strdup_printf("%s/jobs/%u/%" PRIu64, shelf.state_dir, shelf.uid, id);
}

static char *path_in(struct shelf shelf, const char *folder, uint64_t id)
{
    return g_strdup_printf("%s/jobs/%u/%s/%" PRIu64, shelf.state_dir, shelf.uid, folder, id);
}

static int compare_descending(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return COMPARE(right, left);
}

static GArray *list_numbers(const char *dir, uint64_t min, uint64_t max)
{
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_autoptr(GDir) listing = g_dir_open(dir, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        uint64_t number;
        if (parse_number(name, min, max, &number))
            g_array_append_val(numbers, number);
    }
    g_array_sort(numbers, compare_descending);
    return numbers;
}

static GArray *list_ids(struct shelf shelf, const char *folder)
{
    g_autofree char *dir = shelf_path(shelf, folder);
    return list_numbers(dir, 1, ID_MAX);
}

GArray *shelf_users(const char *state_dir)
{
    g_autofree char *dir = g_build_filename(state_dir, "jobs", NULL);
    return list_numbers(dir, 0, UINT32_MAX - 1);
}

GArray *shelf_ids(struct shelf shelf)
{
    return list_ids(shelf, "");
}

GArray *shelf_marks(struct shelf shelf)
{
    return list_ids(shelf, MARKS);
}

static uint64_t highest_in(struct shelf shelf, const char *folder)
{
    g_autoptr(GArray) ids = list_ids(shelf, folder);
    return ids->len ? g_array_index(ids, uint64_t, 0) : 0;
}

static void make_folder(struct shelf shelf, const char *name)
{
    g_autofree char *dir = shelf_path(shelf, name);
    mkdir(dir, 0700);
}

static uint64_t last_taken(struct shelf shelf)
{
    g_autofree char *path = shelf_path(shelf, LAST);
    g_autofree char *text = g_file_read_link(path, NULL);
    const uint64_t last = shelf_parse_id(text);
    return last ? last : highest_in(shelf, "");
}

/* A link is written whole, and without waiting for the disk. */
static void note_last(struct shelf shelf, uint64_t id)
{
    g_autofree char *path = shelf_path(shelf, LAST);
    g_autofree char *text = g_strdup_printf("%" PRIu64, id);
    unlink(path);
    if (id && symlink(text, path) != 0)
        unlink(path);
}

/* The folder may be free because its job was pruned a moment ago; `pruned` then has it already. */
uint64_t shelf_take_id(struct shelf shelf, uint64_t floor, struct error *err)
{
    make_folder(shelf, PRUNED); /* now, since pruning must work on a full disk */
    const uint64_t last = last_taken(shelf);
    int cause = EEXIST;
    for (uint64_t id = MAX(last, floor); cause == EEXIST && id < ID_MAX;) {
        g_autofree char *dir = shelf_job_dir(shelf, ++id);
        if (mkdir(dir, 0700) != 0) {
            cause = errno;
            continue;
        }
        const uint64_t pruned = highest_in(shelf, PRUNED);
        if (id > pruned) {
            note_last(shelf, id - 1); /* this one may yet be given back unused */
            return id;
        }
        rmdir(dir);
        id = pruned;
    }
    error_set(err, ERROR_FAILED, "%s", g_strerror(cause));
    return 0;
}

bool shelf_mark(struct shelf shelf, uint64_t id, struct error *err)
{
    g_autofree char *path = path_in(shelf, MARKS, id);
    make_folder(shelf, MARKS);
    const int fd = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (fd < 0)
        return error_set(err, ERROR_FAILED, "cannot write %s: %s", path, g_strerror(errno));
    close(fd);
    return true;
}

void shelf_unmark(struct shelf shelf, uint64_t id)
{
    g_autofree char *path = path_in(shelf, MARKS, id);
    unlink(path);
}

bool shelf_is_marked(struct shelf shelf, uint64_t id)
{
    g_autofree char *path = path_in(shelf, MARKS, id);
    return access(path, F_OK) == 0;
}

bool shelf_may_be_job(struct shelf shelf, uint64_t id)
{
    g_autofree char *dir = shelf_job_dir(shelf, id);
    g_autoptr(GDir) listing = g_dir_open(dir, 0, NULL);
    bool is_empty = listing != NULL;
    for (const char *name; listing && (name = g_dir_read_name(listing)); is_empty = false)
        if (g_str_has_prefix(name, SHELF_RECORD) || g_str_has_prefix(name, STORE_FILE))
            return true;
    return is_empty;
}

uint64_t shelf_job_bytes(struct shelf shelf, uint64_t id)
{
    g_autofree char *dir = shelf_job_dir(shelf, id);
    return folder_bytes(dir);
}

void shelf_sweep(struct shelf shelf)
{
    g_autoptr(GArray) ids = list_ids(shelf, PRUNED);
    for (guint i = 0; i < ids->len; i++) {
        g_autofree char *path = path_in(shelf, PRUNED, g_array_index(ids, uint64_t, i));
        if (i == 0)
            folder_empty(path);
        else
            folder_remove(path);
    }
}

/* A daemon locks the folder that it writes to. One rename unlists the job and retires its id. */
static bool retire(struct shelf shelf, uint64_t id, struct error *err)
{
    g_autofree char *dir = shelf_job_dir(shelf, id), *pruned = path_in(shelf, PRUNED, id);
    const int fd = open(dir, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    const bool is_free = fd < 0 || flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
    const int cause = is_free && rename(dir, pruned) != 0 ? errno : 0;
    if (fd >= 0)
        close(fd);
    if (!is_free)
        return error_set(err, ERROR_LIMIT, "a daemon is still writing job %" PRIu64, id);
    return !cause || error_set(err, cause == ENOENT ? ERROR_NOT_FOUND : ERROR_FAILED,
                               "cannot remove %s: %s", dir, g_strerror(cause));
}

bool shelf_remove(struct shelf shelf, uint64_t id, struct error *err)
{
    make_folder(shelf, PRUNED);
    if (!retire(shelf, id, err))
        return false;
    shelf_unmark(shelf, id);
    shelf_sweep(shelf);
    return true;
}
