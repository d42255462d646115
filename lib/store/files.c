#include "lib/store/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/folders.h"
#include "lib/store/store.h"

#define HEADER_READ_VERSION 19 /* the offset of the byte that is 2 in WAL mode */
#define HEADER_CHANGE_COUNTER 24
#define RETRY_MS 5
#define COPIES_MAX 20

/* With these a database is complete; "-shm" is only an index, which SQLite can rebuild. */
static const char *const content_suffixes[] = {"", "-wal", "-journal"};
static const char *const all_suffixes[] = {"", "-wal", "-journal", "-shm"};

static bool exists(const char *path, const char *suffix)
{
    g_autofree char *name = g_strconcat(path, suffix, NULL);
    return access(name, F_OK) == 0;
}

char *files_find(const char *dir, struct error *err)
{
    g_autofree char *path = g_build_filename(dir, STORE_FILE, NULL);
    if (access(path, R_OK) == 0)
        return g_steal_pointer(&path);
    if (errno == ENOTDIR)
        error_set(err, ERROR_INVALID,
                  "%s is not a directory; name the experiment directory that holds " STORE_FILE,
                  dir);
    else if (errno != ENOENT)
        error_set(err, ERROR_FAILED, "cannot read %s: %s", path, g_strerror(errno));
    else if (!exists(dir, ""))
        error_set(err, ERROR_NOT_FOUND, "there is no directory %s", dir);
    else
        error_set(err, ERROR_NOT_FOUND,
                  "%s is not an experiment directory: it has no " STORE_FILE
                  " (perfctl jobs lists your jobs)",
                  dir);
    return NULL;
}

/* A journal that ends in SQLite's magic number names a further file, which recovery would delete.
 * perfd writes no such journal. */
static bool journal_names_a_file(const char *path)
{
    static const unsigned char magic[] = {0xd9, 0xd5, 0x05, 0xf9, 0x20, 0xa1, 0x63, 0xd7};
    g_autofree char *name = g_strconcat(path, "-journal", NULL);
    int fd = open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    unsigned char tail[sizeof magic];
    bool names = lseek(fd, -(off_t)sizeof tail, SEEK_END) >= 0 &&
                 read(fd, tail, sizeof tail) == sizeof tail && !memcmp(tail, magic, sizeof tail);
    close(fd);
    return names;
}

static bool are_safe_to_open(const char *path, struct error *err)
{
    for (size_t i = 0; i < G_N_ELEMENTS(all_suffixes); i++) {
        g_autofree char *name = g_strconcat(path, all_suffixes[i], NULL);
        struct stat status;
        if (stat(name, &status) == 0 && !S_ISREG(status.st_mode))
            return error_set(err, ERROR_INVALID, STORE_FILE "%s is not a regular file",
                             all_suffixes[i]);
    }
    if (journal_names_a_file(path))
        return error_set(err, ERROR_INVALID, STORE_FILE "-journal was not written by perfd");
    return true;
}

/* Read through SQLite's descriptor: closing one of our own would drop the locks of a writer in
 * this process. */
static bool is_in_wal_mode(sqlite3 *db)
{
    sqlite3_file *file = NULL;
    unsigned char version = 0;
    sqlite3_file_control(db, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    return file && file->pMethods &&
           file->pMethods->xRead(file, &version, 1, HEADER_READ_VERSION) == SQLITE_OK &&
           version == 2;
}

/* Whether SQLite would have to create or repair a file before it could read, or would read while
 * it changes. Where there are locks, a database with a live writer never needs that. */
static bool needs_recovery(sqlite3 *db)
{
    const char *path = sqlite3_db_filename(db, "main");
    if (!database_has_locks(db))
        return true;
    if (is_in_wal_mode(db) && !(exists(path, "-wal") && exists(path, "-shm")))
        return true;
    int result = sqlite3_exec(db, "PRAGMA schema_version", NULL, NULL, NULL);
    return result == SQLITE_READONLY || result == SQLITE_CANTOPEN || result == SQLITE_IOERR;
}

/* Holes stay holes, or a stranger's sparse file could fill the disk. */
static bool copy_extents(int in, int out)
{
    for (off_t at = 0; (at = lseek(in, at, SEEK_DATA)) >= 0;) {
        const off_t end = lseek(in, at, SEEK_HOLE);
        if (end < 0 || lseek(out, at, SEEK_SET) < 0 ||
            sendfile(out, in, &at, (size_t)(end - at)) <= 0)
            return false;
    }
    return errno == ENXIO && ftruncate(out, lseek(in, 0, SEEK_END)) == 0;
}

/* Returns 0 or an errno. */
static int copy_file(const char *from, const char *to)
{
    int in = open(from, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (in < 0)
        return errno;
    int out = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    int failure = out >= 0 && copy_extents(in, out) ? 0 : errno;
    close(in);
    if (out >= 0)
        close(out);
    return failure;
}

static bool copy_files(const char *path, const char *copy, struct error *err)
{
    for (size_t i = 0; i < G_N_ELEMENTS(content_suffixes); i++) {
        g_autofree char *from = g_strconcat(path, content_suffixes[i], NULL);
        g_autofree char *to = g_strconcat(copy, content_suffixes[i], NULL);
        unlink(to);
        int cause = copy_file(from, to);
        if (cause != 0 && cause != ENOENT)
            return error_set(err, ERROR_FAILED, "cannot copy %s to %s to recover it: %s", from,
                             g_get_tmp_dir(), g_strerror(cause));
    }
    return true;
}

/* Every commit changes it, and so does every page that is about to be overwritten. */
static uint64_t stamp_of(const char *path)
{
    uint32_t commits = 0;
    struct stat journal = {0};
    g_autofree char *name = g_strconcat(path, "-journal", NULL);
    stat(name, &journal);
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd >= 0 && pread(fd, &commits, sizeof commits, HEADER_CHANGE_COUNTER) < 0)
        commits = 0;
    if (fd >= 0)
        close(fd);
    return (uint64_t)journal.st_size << 32 | commits;
}

static bool copy_at_rest(const char *path, const char *copy, struct error *err)
{
    for (int attempt = 1; attempt <= COPIES_MAX; sqlite3_sleep(RETRY_MS * attempt++)) {
        const uint64_t before = stamp_of(path);
        if (!copy_files(path, copy, err))
            return false;
        if (stamp_of(path) == before)
            return true;
    }
    return error_set(err, ERROR_FAILED,
                     "it keeps changing, and its file system has no locks; name the job by its id");
}

static bool recover_in_copy(struct reading *reading, const char *path, struct error *err)
{
    g_autoptr(GError) failure = NULL;
    reading->scratch_dir = g_dir_make_tmp("perfd-XXXXXX", &failure);
    if (!reading->scratch_dir)
        return error_set(err, ERROR_FAILED, "%s; set TMPDIR to a directory that you can write",
                         failure->message);
    g_autofree char *copy = g_build_filename(reading->scratch_dir, STORE_FILE, NULL);
    reading->db = copy_at_rest(path, copy, err) ? files_open_writable(copy, 0, err) : NULL;
    return reading->db && database_exec(reading->db, "PRAGMA synchronous = OFF", err);
}

bool files_begin_reading(struct reading *reading, const char *path, struct error *err)
{
    *reading = (struct reading){0};
    if (!are_safe_to_open(path, err))
        return false;
    reading->db = database_open(path, SQLITE_OPEN_READONLY, err);
    if (!reading->db)
        return false;
    /* Journals lie beside the file itself, not beside a link to it. */
    g_autofree char *real_path = g_strdup(sqlite3_db_filename(reading->db, "main"));
    if (!are_safe_to_open(real_path, err))
        return false;
    if (!needs_recovery(reading->db))
        return true;
    g_clear_pointer(&reading->db, sqlite3_close);
    return recover_in_copy(reading, real_path, err);
}

void files_end_reading(struct reading *reading)
{
    g_clear_pointer(&reading->db, sqlite3_close);
    if (reading->scratch_dir)
        folder_remove(reading->scratch_dir);
    g_clear_pointer(&reading->scratch_dir, g_free);
}

sqlite3 *files_open_writable(const char *path, int flags, struct error *err)
{
    if (g_file_test(path, G_FILE_TEST_IS_SYMLINK)) {
        error_set(err, ERROR_INVALID, "it is a symbolic link");
        return NULL;
    }
    if (!are_safe_to_open(path, err))
        return NULL;
    /* SQLite would quietly open it read-only, or blame a missing file. */
    g_autofree char *dir = g_path_get_dirname(path);
    if (access(dir, W_OK) != 0 || (access(path, W_OK) != 0 && errno != ENOENT)) {
        error_set(err, ERROR_FAILED, "%s", g_strerror(errno));
        return NULL;
    }
    return database_open(path, SQLITE_OPEN_READWRITE | flags, err);
}

bool files_have_moved(sqlite3 *db)
{
    int moved = 0;
    sqlite3_file_control(db, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved != 0;
}

/* A file that is left in WAL mode cannot be read by the sqlite3 shell without write access. */
static void fold_journal(sqlite3 *db, int patience_ms)
{
    sqlite3_busy_timeout(db, 0);
    /* The data is synced here. Leaving WAL mode then changes two bytes, harmless if lost. */
    if (!database_exec(db, "PRAGMA wal_checkpoint(PASSIVE); PRAGMA synchronous = OFF", NULL))
        return;
    for (int waited_ms = 0;; waited_ms += RETRY_MS) {
        int result = sqlite3_exec(db, "PRAGMA journal_mode = MEMORY", NULL, NULL, NULL);
        if (result != SQLITE_BUSY || waited_ms >= patience_ms)
            return;
        sqlite3_sleep(RETRY_MS);
    }
}

void files_close_writable(sqlite3 *db, int patience_ms)
{
    /* After a move, the journals under the old name may be another job's. */
    if (!files_have_moved(db))
        fold_journal(db, patience_ms);
    /* A journal that could not be folded stays, with the index that readers need. */
    sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_close(db);
}
