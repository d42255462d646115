/* Changes of rows as bytes, which take a small part of the time that SQLite needs to make them.
 * docs/schema.md gives the form. */
#ifndef PERFD_STORE_PACKED_ROWS_H
#define PERFD_STORE_PACKED_ROWS_H

#include "lib/store/cells.h"
#include "lib/wire/codec.h"

/* The tables of a process are those from the first to the last. */
#define PACKED_TABLE_FIRST TABLE_PROCESS
#define PACKED_TABLE_LAST TABLE_WAIT

void packed_rows_put(struct wire_writer *out, enum table_id table, const int64_t *keys,
                     const void *record);
void packed_rows_delete_stale(struct wire_writer *out, enum table_id table, const int64_t *keys);

/* A deletion is followed by a cell for each of TABLE_KEYS_MAX keys, and a row by one for each of
 * its keys and columns. Damaged bytes fail the reader. */
enum table_id packed_rows_get_head(struct wire_reader *in, bool *is_deletion);
struct cell packed_rows_get_cell(struct wire_reader *in);

#endif
