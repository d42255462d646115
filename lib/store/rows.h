/* Putting the model's records into their tables. After a failure every call does nothing, so a
 * writer needs to look only once, with rows_check. */
#ifndef PERFD_STORE_ROWS_H
#define PERFD_STORE_ROWS_H

#include "lib/store/database.h"
#include "lib/store/tables.h"

#define KEYS(...) ((const int64_t[TABLE_KEYS_MAX]){__VA_ARGS__})

struct rows;

/* Destroy it before `db` is closed. */
struct rows *rows_create(sqlite3 *db);
void rows_destroy(struct rows *rows);

void rows_put(struct rows *rows, enum table_id table, const int64_t *keys, const void *record);

/* Delete the rows that meet the table's `stale` condition, whose parameters are `keys`. */
void rows_delete_stale(struct rows *rows, enum table_id table, const int64_t *keys);
void rows_delete_all(struct rows *rows, enum table_id table);

/* Whether everything since the last check has succeeded. */
bool rows_check(struct rows *rows, struct error *err);

#endif
