/* The table `journal`: rows of processes that have changed since the last checkpoint, packed. */
#ifndef PERFD_STORE_JOURNAL_H
#define PERFD_STORE_JOURNAL_H

#include "lib/store/database.h"
#include "lib/wire/codec.h"

/* The rows of `totals` replace those given before; those of `slices` follow the earlier ones. */
bool journal_add(sqlite3 *db, const struct wire_writer *totals, const struct wire_writer *slices,
                 struct error *err);

bool journal_clear(sqlite3 *db, struct error *err);
bool journal_exists(sqlite3 *db, bool *exists, struct error *err);

/* Make its changes to the other tables. It may be a stranger's. */
bool journal_replay(sqlite3 *db, struct error *err);

#endif
