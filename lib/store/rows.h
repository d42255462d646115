/* Putting the model's records into their tables. After a failure every call does nothing, so a
 * writer needs to look only once, with rows_check. */
#ifndef PERFD_STORE_ROWS_H
#define PERFD_STORE_ROWS_H

#include "lib/store/database.h"
#include "lib/store/tables.h"
#include "lib/wire/codec.h"

#define KEYS(...) ((const int64_t[TABLE_KEYS_MAX]){__VA_ARGS__})

struct rows;

/* Destroy it before `db` is closed. */
struct rows *rows_create(sqlite3 *db);
void rows_destroy(struct rows *rows);

void rows_put(struct rows *rows, enum table_id table, const int64_t *keys, const void *record);

/* Delete the rows that meet the table's `stale` condition, whose parameters are `keys`. */
void rows_delete_stale(struct rows *rows, enum table_id table, const int64_t *keys);
void rows_delete_all(struct rows *rows, enum table_id table);

/* From now on, rows and deletions of stale ones go to `out`; with NULL, to the database again. */
void rows_pack_into(struct rows *rows, struct wire_writer *out);

/* Do what was packed. Damaged bytes fail the reader. */
void rows_replay(struct rows *rows, struct wire_reader *in);

/* Whether everything since the last check has succeeded. */
bool rows_check(struct rows *rows, struct error *err);

#endif
