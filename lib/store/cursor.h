/* Reading a table's rows into the model's records, trusting nothing about them. */
#ifndef PERFD_STORE_CURSOR_H
#define PERFD_STORE_CURSOR_H

#include "lib/model/job.h"
#include "lib/store/database.h"
#include "lib/store/tables.h"

/* So that a time plus a few slices fits in 64 bits. */
#define TIME_MAX_NS (INT64_MAX / 4 * 3)
#define SLICE_MAX_NS (INT64_MAX / 64)

struct cursor {
    struct job *job; /* gets the text, and has the definitions that rows may refer to */
    int64_t keys[TABLE_KEYS_MAX];
    const struct table *table;
    sqlite3_stmt *query;
    int64_t row;
    struct error *err;
};

typedef bool (*row_reader)(struct cursor *cursor);

/* Call `read_row` for each row in the model's order, until it fails. */
bool cursor_scan(sqlite3 *db, enum table_id table, struct job *job, row_reader read_row,
                 struct error *err);

/* Fill the members of `record` that the table holds. Types, ranges and references are checked. */
bool cursor_get(struct cursor *cursor, void *record);

/* Returns `holds`; when it is false, the error is that the row's `column` is damaged. */
bool cursor_require(struct cursor *cursor, bool holds, const char *column);

#endif
