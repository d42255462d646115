/* The table `journal`: rows of processes that have changed since the last checkpoint, packed. */
#ifndef PERFD_STORE_JOURNAL_H
#define PERFD_STORE_JOURNAL_H

#include "lib/store/database.h"
#include "lib/wire/codec.h"

/* One write to it, inside a transaction. Rows packed into `totals` replace those of the write
 * before; those in `slices` follow the earlier ones. */
struct journal_write {
    struct wire_writer totals, slices;
    sqlite3 *db;
    int64_t totals_id, slices_id;
    bool is_sound;
    struct error *err;
};

void journal_begin(struct journal_write *write, sqlite3 *db, struct error *err);

/* Call often, after whole rows: it keeps the two buffers small. */
void journal_spill(struct journal_write *write);

/* Whether all has been written. */
bool journal_finish(struct journal_write *write);

bool journal_clear(sqlite3 *db, struct error *err);
bool journal_exists(sqlite3 *db, bool *exists, struct error *err);

/* Make its changes to the other tables. It may be a stranger's. */
bool journal_replay(sqlite3 *db, struct error *err);

#endif
