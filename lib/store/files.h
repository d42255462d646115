/* profile.db and the journals beside it, in whatever state a writer left them. */
#ifndef PERFD_STORE_FILES_H
#define PERFD_STORE_FILES_H

#include "lib/store/database.h"

/* The path of the database in `dir`, or NULL when that is no experiment. Free it with g_free. */
char *files_find(const char *dir, struct error *err);

struct reading {
    sqlite3 *db;
    char *scratch_dir; /* when `db` is a private copy */
};

/* Open `path` with no need to write beside it, and without creating a file there. End the reading
 * after a failure too. */
bool files_begin_reading(struct reading *reading, const char *path, struct error *err);
void files_end_reading(struct reading *reading);

/* `flags` is 0 or SQLITE_OPEN_CREATE. */
sqlite3 *files_open_writable(const char *path, int flags, struct error *err);

/* Close a writable database, folding its journal into it unless someone else keeps it open for
 * longer than `patience_ms`. */
void files_close_writable(sqlite3 *db, int patience_ms);

/* Whether the database's path no longer leads to the file that is open. */
bool files_have_moved(sqlite3 *db);

#endif
