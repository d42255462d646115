/* The versions of the database's layout, and the way from each to the next. */
#ifndef PERFD_STORE_SCHEMA_H
#define PERFD_STORE_SCHEMA_H

#include "lib/store/database.h"

int schema_latest(void);

/* 0 for a database with nothing in it. Fails for another program's, and for a newer perfd's. */
bool schema_version(sqlite3 *db, int *version, struct error *err);

/* Bring an empty or older database to the latest version, in one transaction. */
bool schema_migrate(sqlite3 *db, struct error *err);

/* The same for an empty database that nobody else writes. After the first, it is three times as
 * fast. */
bool schema_fill_empty(sqlite3 *db, struct error *err);

#endif
