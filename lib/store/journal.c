#include "lib/store/journal.h"

#include "lib/store/rows.h"

static bool put_entry(sqlite3 *db, const char *sql, const struct wire_writer *rows,
                      struct error *err)
{
    g_autoptr(sqlite3_stmt) insert = NULL;
    return rows->size == 0 ||
           (sqlite3_prepare_v2(db, sql, -1, &insert, NULL) == SQLITE_OK &&
            sqlite3_bind_blob64(insert, 1, rows->data, rows->size, SQLITE_STATIC) == SQLITE_OK &&
            sqlite3_step(insert) == SQLITE_DONE) ||
           database_failed(db, err);
}

bool journal_add(sqlite3 *db, const struct wire_writer *totals, const struct wire_writer *slices,
                 struct error *err)
{
    return put_entry(db, "REPLACE INTO journal (id, changes) VALUES (0, ?)", totals, err) &&
           put_entry(db, "INSERT INTO journal (changes) VALUES (?)", slices, err);
}

bool journal_clear(sqlite3 *db, struct error *err)
{
    return database_exec(db, "DELETE FROM journal WHERE true", err);
}

bool journal_exists(sqlite3 *db, bool *exists, struct error *err)
{
    int64_t count;
    const bool is_known = database_integer(db, "SELECT count(*) FROM journal", &count, err);
    *exists = count > 0;
    return is_known;
}

static bool replay_entries(sqlite3 *db, struct rows *rows, struct error *err)
{
    g_autoptr(sqlite3_stmt) query = NULL;
    if (sqlite3_prepare_v2(db, "SELECT changes FROM journal ORDER BY id", -1, &query, NULL))
        return database_failed(db, err);
    int result;
    while ((result = sqlite3_step(query)) == SQLITE_ROW) {
        const void *data = sqlite3_column_blob(query, 0);
        struct wire_reader in = wire_reader_over(data, (size_t)sqlite3_column_bytes(query, 0));
        rows_replay(rows, &in);
        if (in.failed)
            return error_set(err, ERROR_INVALID, "it is damaged (its journal cannot be read)");
    }
    return result == SQLITE_DONE ? rows_check(rows, err) : database_failed(db, err);
}

bool journal_replay(sqlite3 *db, struct error *err)
{
    if (!database_exec(db, "BEGIN", err))
        return false;
    struct rows *rows = rows_create(db);
    const bool is_replayed = replay_entries(db, rows, err);
    rows_destroy(rows);
    return database_finish(db, is_replayed, err);
}
