#include "lib/store/journal.h"

#include "lib/base/heap_writer.h"
#include "lib/store/rows.h"

#define ENTRY_BYTES (64 << 10)

static bool put_entry(sqlite3 *db, int64_t id, const struct wire_writer *rows, struct error *err)
{
    static const char sql[] = "INSERT INTO journal (id, changes) VALUES (?, ?)";
    g_autoptr(sqlite3_stmt) insert = NULL;
    return (sqlite3_prepare_v2(db, sql, -1, &insert, NULL) == SQLITE_OK &&
            sqlite3_bind_int64(insert, 1, id) == SQLITE_OK &&
            sqlite3_bind_blob64(insert, 2, rows->data, rows->size, SQLITE_STATIC) == SQLITE_OK &&
            sqlite3_step(insert) == SQLITE_DONE) ||
           database_failed(db, err);
}

static void spill(struct journal_write *write, struct wire_writer *rows, int64_t *id, size_t least)
{
    if (rows->size < least)
        return;
    write->is_sound = write->is_sound && put_entry(write->db, ++*id, rows, write->err);
    rows->size = 0;
}

void journal_begin(struct journal_write *write, sqlite3 *db, struct error *err)
{
    *write = (struct journal_write){heap_writer(), heap_writer(), db, INT32_MIN, .err = err};
    write->is_sound = database_exec(db, "DELETE FROM journal WHERE id < 0", err) &&
                      database_integer(db, "SELECT max(id) FROM journal", &write->slices_id, err);
}

void journal_spill(struct journal_write *write)
{
    spill(write, &write->totals, &write->totals_id, ENTRY_BYTES);
    spill(write, &write->slices, &write->slices_id, ENTRY_BYTES);
}

bool journal_finish(struct journal_write *write)
{
    spill(write, &write->totals, &write->totals_id, 1);
    spill(write, &write->slices, &write->slices_id, 1);
    g_bytes_unref(heap_writer_finish(&write->totals));
    g_bytes_unref(heap_writer_finish(&write->slices));
    return write->is_sound;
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
