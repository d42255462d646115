#include "lib/store/database.h"

#include <stdlib.h>

#define BUSY_TIMEOUT_MS 2000
#define LOCKLESS_VFS "unix-none"
#define JOURNAL_SUFFIX "-journal"
#define TOO_LARGE "the database does not fit in memory, where SQLite allows it 2 GiB"

static sqlite3 *open_guarded(const char *name, int flags, const char *vfs, struct error *err)
{
    sqlite3 *db = NULL;
    if (sqlite3_open_v2(name, &db, flags | SQLITE_OPEN_NOMUTEX, vfs) != SQLITE_OK) {
        database_failed(db, err);
        sqlite3_close(db);
        return NULL;
    }
    sqlite3_busy_timeout(db, BUSY_TIMEOUT_MS);
    sqlite3_db_config(db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    /* Or a misspelt "column" would be a string, and its sum 0. */
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_exec(db,
                 "PRAGMA temp_store = MEMORY; PRAGMA cell_size_check = ON; "
                 "PRAGMA ignore_check_constraints = ON",
                 NULL, NULL, NULL);
    return db;
}

bool database_path_fits(const char *path, struct error *err)
{
    g_autofree char *dir = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *real_dir = realpath(dir, NULL);
    const size_t room = (size_t)sqlite3_vfs_find(NULL)->mxPathname - strlen(JOURNAL_SUFFIX);
    return !real_dir || strlen(real_dir) + 1 + strlen(name) <= room ||
           error_set(err, ERROR_LIMIT, "SQLite takes no path of more than %zu bytes", room);
}

/* Lustre without the option flock has none, nor has NFS without its lock service. */
static bool can_lock(sqlite3 *db)
{
    sqlite3_file *file = NULL;
    int is_reserved;
    sqlite3_file_control(db, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    return !file || !file->pMethods ||
           file->pMethods->xCheckReservedLock(file, &is_reserved) == SQLITE_OK;
}

bool database_has_locks(sqlite3 *db)
{
    sqlite3_vfs *vfs = NULL;
    sqlite3_file_control(db, "main", SQLITE_FCNTL_VFS_POINTER, (void *)&vfs);
    return !vfs || strcmp(vfs->zName, LOCKLESS_VFS) != 0;
}

sqlite3 *database_open(const char *path, int flags, struct error *err)
{
    /* SQLite would take a relative path that starts with "file:" for a URI. */
    g_autofree char *name = g_strconcat(g_path_is_absolute(path) ? "" : "./", path, NULL);
    sqlite3 *db = database_path_fits(name, err) ? open_guarded(name, flags, NULL, err) : NULL;
    if (db && !can_lock(db)) {
        sqlite3_close(db);
        db = open_guarded(name, flags, LOCKLESS_VFS, err);
    }
    if (db) {
        sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
        sqlite3_drop_modules(db, (const char *[]){"dbstat", NULL}); /* for screening.c */
    }
    return db;
}

sqlite3 *database_open_memory(struct error *err)
{
    return open_guarded(":memory:", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, NULL, err);
}

static bool is_in_memory(sqlite3 *db)
{
    const char *path = sqlite3_db_filename(db, "main");
    return !path || !*path;
}

bool database_failed(sqlite3 *db, struct error *err)
{
    int code = sqlite3_errcode(db);
    int system_error = sqlite3_system_errno(db);
    if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && system_error != 0)
        return error_set(err, ERROR_FAILED, "%s", g_strerror(system_error));
    if (code == SQLITE_NOMEM || (code == SQLITE_FULL && is_in_memory(db)))
        return error_set(err, ERROR_LIMIT, TOO_LARGE);
    if (code == SQLITE_FULL)
        return error_set(err, ERROR_FAILED, "the disk is full (no space left on device)");
    if (code == SQLITE_BUSY)
        return error_set(err, ERROR_FAILED, "another program has it locked");
    if (code == SQLITE_NOTADB)
        return error_set(err, ERROR_INVALID, "it is damaged, or is not an SQLite database");
    if (code == SQLITE_CORRUPT || code == SQLITE_ERROR)
        return error_set(err, ERROR_INVALID, "it is damaged (%s)", sqlite3_errmsg(db));
    return error_set(err, ERROR_FAILED, "%s", sqlite3_errmsg(db));
}

bool database_exec(sqlite3 *db, const char *sql, struct error *err)
{
    return sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK || database_failed(db, err);
}

bool database_integer(sqlite3 *db, const char *sql, int64_t *value, struct error *err)
{
    g_autoptr(sqlite3_stmt) query = NULL;
    *value = 0;
    if (sqlite3_prepare_v2(db, sql, -1, &query, NULL) != SQLITE_OK ||
        sqlite3_step(query) != SQLITE_ROW)
        return database_failed(db, err);
    *value = sqlite3_column_int64(query, 0);
    return true;
}

bool database_finish(sqlite3 *db, bool succeeded, struct error *err)
{
    if (succeeded && database_exec(db, "COMMIT", err))
        return true;
    if (!sqlite3_get_autocommit(db))
        database_exec(db, "ROLLBACK", NULL);
    return false;
}

GBytes *database_bytes(sqlite3 *db, struct error *err)
{
    sqlite3_int64 size = 0;
    unsigned char *bytes = sqlite3_serialize(db, "main", &size, 0);
    if (!bytes) {
        error_set(err, ERROR_LIMIT, TOO_LARGE);
        return NULL;
    }
    return g_bytes_new_with_free_func(bytes, (size_t)size, sqlite3_free, bytes);
}
