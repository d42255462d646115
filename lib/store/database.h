/* What every use of SQLite in the store shares. Messages give the cause, and leave it to the caller
 * to say which file they are about. */
#ifndef PERFD_STORE_DATABASE_H
#define PERFD_STORE_DATABASE_H

#include <glib.h>
#include <sqlite3.h>
#include <stdint.h>

#include "lib/base/error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

/* SQLite has a limit of its own on paths, past which it would blame a missing file. */
bool database_path_fits(const char *path, struct error *err);

/* A connection that runs no trigger, check or view that the file may hold, and no module but
 * dbstat. */
sqlite3 *database_open(const char *path, int flags, struct error *err);

/* False on a file system without locks. Nothing then keeps two connections apart. */
bool database_has_locks(sqlite3 *db);

/* As database_open, for a new database in memory, in which views and SQLite's modules work. */
sqlite3 *database_open_memory(struct error *err);

/* Fill `err` from the connection's last failure, and return false. */
bool database_failed(sqlite3 *db, struct error *err);

bool database_exec(sqlite3 *db, const char *sql, struct error *err);

/* The first column of the first row. */
bool database_integer(sqlite3 *db, const char *sql, int64_t *value, struct error *err);

/* Commit if `succeeded`; otherwise, or if that fails, roll back. Returns whether it committed. */
bool database_finish(sqlite3 *db, bool succeeded, struct error *err);

/* A copy of the database, as the bytes of its file. */
GBytes *database_bytes(sqlite3 *db, struct error *err);

#endif
