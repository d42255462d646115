#include "lib/store/rows.h"

#include "lib/store/packed_rows.h"

struct rows {
    sqlite3 *db;
    sqlite3_stmt *inserts[TABLE_COUNT];
    sqlite3_stmt *deletes[TABLE_COUNT];
    struct wire_writer *packed; /* or NULL */
    bool failed;
    struct error failure;
};

struct rows *rows_create(sqlite3 *db)
{
    struct rows *rows = g_new0(struct rows, 1);
    rows->db = db;
    return rows;
}

void rows_destroy(struct rows *rows)
{
    for (int table = 0; table < TABLE_COUNT; table++) {
        sqlite3_finalize(rows->inserts[table]);
        sqlite3_finalize(rows->deletes[table]);
    }
    g_free(rows);
}

static void expect(struct rows *rows, int result, int wanted)
{
    if (result != wanted && !rows->failed) {
        rows->failed = true;
        database_failed(rows->db, &rows->failure);
    }
}

static void run(struct rows *rows, sqlite3_stmt *statement)
{
    if (!rows->failed)
        expect(rows, sqlite3_step(statement), SQLITE_DONE);
    sqlite3_reset(statement);
}

static char *insert_sql(const struct table *table)
{
    g_autofree char *columns = table_column_list(table);
    GString *sql = g_string_new(table->on_conflict ? "INSERT" : "REPLACE");
    g_string_append_printf(sql, " INTO %s (%s) VALUES (?", table->name, columns);
    for (const char *comma = strchr(columns, ','); comma; comma = strchr(comma + 1, ','))
        g_string_append(sql, ", ?");
    g_string_append_printf(sql, ") %s", table->on_conflict ? table->on_conflict : "");
    return g_string_free(sql, FALSE);
}

static char *delete_sql(const struct table *table)
{
    return g_strdup_printf("DELETE FROM %s WHERE %s", table->name, table->stale);
}

/* NULL after a failure. */
static sqlite3_stmt *statement_for(struct rows *rows, enum table_id table, bool is_deletion)
{
    sqlite3_stmt **statement = is_deletion ? &rows->deletes[table] : &rows->inserts[table];
    if (!rows->failed && !*statement) {
        g_autofree char *sql = (is_deletion ? delete_sql : insert_sql)(&tables[table]);
        expect(rows, sqlite3_prepare_v2(rows->db, sql, -1, statement, NULL), SQLITE_OK);
    }
    return rows->failed ? NULL : *statement;
}

static inline int bind_cell(sqlite3_stmt *statement, int at, struct cell cell)
{
    switch (cell.type) {
    case CELL_INTEGER:
        return sqlite3_bind_int64(statement, at, cell.integer);
    case CELL_REAL:
        return sqlite3_bind_double(statement, at, cell.real);
    case CELL_TEXT:
        return sqlite3_bind_text64(statement, at, cell.data, cell.size, SQLITE_STATIC, SQLITE_UTF8);
    case CELL_BYTES:
        return sqlite3_bind_blob64(statement, at, cell.data, cell.size, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, at);
    }
}

void rows_put(struct rows *rows, enum table_id table, const int64_t *keys, const void *record)
{
    if (rows->packed) {
        packed_rows_put(rows->packed, table, keys, record);
        return;
    }
    sqlite3_stmt *insert = statement_for(rows, table, false);
    if (!insert)
        return;
    int at = 0;
    for (; tables[table].keys[at]; at++)
        sqlite3_bind_int64(insert, at + 1, keys[at]);
    for (const struct column *column = tables[table].columns; column->name; column++)
        expect(rows, bind_cell(insert, ++at, cell_of(column, record)), SQLITE_OK);
    run(rows, insert);
}

void rows_delete_stale(struct rows *rows, enum table_id table, const int64_t *keys)
{
    if (rows->packed) {
        packed_rows_delete_stale(rows->packed, table, keys);
        return;
    }
    sqlite3_stmt *statement = statement_for(rows, table, true);
    if (!statement)
        return;
    for (int at = 0; at < TABLE_KEYS_MAX && at < sqlite3_bind_parameter_count(statement); at++)
        sqlite3_bind_int64(statement, at + 1, keys[at]);
    run(rows, statement);
}

void rows_pack_into(struct rows *rows, struct wire_writer *out)
{
    rows->packed = out;
}

static void replay_one(struct rows *rows, struct wire_reader *in)
{
    bool is_deletion;
    const enum table_id table = packed_rows_get_head(in, &is_deletion);
    sqlite3_stmt *statement = in->failed ? NULL : statement_for(rows, table, is_deletion);
    if (!statement)
        return;
    const int parameters = sqlite3_bind_parameter_count(statement);
    for (int at = 1; at <= (is_deletion ? TABLE_KEYS_MAX : parameters); at++) {
        const struct cell cell = packed_rows_get_cell(in);
        if (at <= parameters)
            expect(rows, bind_cell(statement, at, cell), SQLITE_OK);
    }
    if (!in->failed)
        run(rows, statement);
}

void rows_replay(struct rows *rows, struct wire_reader *in)
{
    while (in->at < in->end && !in->failed && !rows->failed)
        replay_one(rows, in);
}

void rows_delete_all(struct rows *rows, enum table_id table)
{
    g_autofree char *sql = g_strdup_printf("DELETE FROM %s", tables[table].name);
    if (!rows->failed)
        expect(rows, sqlite3_exec(rows->db, sql, NULL, NULL, NULL), SQLITE_OK);
}

bool rows_check(struct rows *rows, struct error *err)
{
    if (!rows->failed)
        return true;
    rows->failed = false;
    return error_set(err, rows->failure.code, "%s", rows->failure.message);
}
