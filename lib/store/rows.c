#include "lib/store/rows.h"

#include <float.h>
#include <math.h>

#include "lib/model/definitions.h"

struct rows {
    sqlite3 *db;
    sqlite3_stmt *inserts[TABLE_COUNT];
    sqlite3_stmt *deletes[TABLE_COUNT];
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

static int bind_integer(sqlite3_stmt *insert, int at, const struct column *column, int64_t value)
{
    if (column->optional && value == column->absent)
        return sqlite3_bind_null(insert, at);
    return sqlite3_bind_int64(insert, at, value);
}

/* One sum that has overflowed must not make the whole file unreadable. */
static int bind_real(sqlite3_stmt *insert, int at, double value)
{
    return sqlite3_bind_double(insert, at, isnan(value) ? 0 : CLAMP(value, -DBL_MAX, DBL_MAX));
}

static int bind_text(sqlite3_stmt *insert, int at, const struct column *column, const char *text)
{
    return sqlite3_bind_text(insert, at, text || column->optional ? text : "", -1, SQLITE_STATIC);
}

static int bind_bytes(sqlite3_stmt *insert, int at, GBytes *bytes)
{
    size_t size;
    const void *data = g_bytes_get_data(bytes, &size);
    return sqlite3_bind_blob64(insert, at, size ? data : "", size, SQLITE_STATIC);
}

_Static_assert(offsetof(struct region, id) == 0 && offsetof(struct metric, id) == 0 &&
                   offsetof(struct site, id) == 0 && offsetof(struct path, id) == 0,
               "a pointer to a definition is a pointer to its id");

static int bind_definition(sqlite3_stmt *insert, int at, const uint32_t *id)
{
    return id ? sqlite3_bind_int64(insert, at, *id) : sqlite3_bind_null(insert, at);
}

static int bind_column(sqlite3_stmt *insert, int at, const struct column *column,
                       const void *member)
{
    switch (column->type) {
    case COLUMN_BOOL:
        return bind_integer(insert, at, column, *(const bool *)member);
    case COLUMN_INT32:
        return bind_integer(insert, at, column, *(const int32_t *)member);
    case COLUMN_UINT32:
        return bind_integer(insert, at, column, *(const uint32_t *)member);
    case COLUMN_INT64:
        return bind_integer(insert, at, column, *(const int64_t *)member);
    case COLUMN_REAL:
        return bind_real(insert, at, *(const double *)member);
    case COLUMN_TEXT:
        return bind_text(insert, at, column, *(const char *const *)member);
    case COLUMN_BYTES:
        return bind_bytes(insert, at, *(GBytes *const *)member);
    case COLUMN_ENUM:
        return bind_text(insert, at, column, column->enum_name(*(const int *)member));
    default:
        return bind_definition(insert, at, *(const void *const *)member);
    }
}

void rows_put(struct rows *rows, enum table_id table, const int64_t *keys, const void *record)
{
    if (!rows->failed && !rows->inserts[table]) {
        g_autofree char *sql = insert_sql(&tables[table]);
        expect(rows, sqlite3_prepare_v2(rows->db, sql, -1, &rows->inserts[table], NULL), SQLITE_OK);
    }
    if (rows->failed)
        return;
    sqlite3_stmt *insert = rows->inserts[table];
    int at = 0;
    for (; tables[table].keys[at]; at++)
        sqlite3_bind_int64(insert, at + 1, keys[at]);
    for (const struct column *column = tables[table].columns; column->name; column++) {
        const void *member = (const char *)record + column->offset;
        expect(rows, bind_column(insert, ++at, column, member), SQLITE_OK);
    }
    run(rows, insert);
}

void rows_delete_stale(struct rows *rows, enum table_id table, const int64_t *keys)
{
    if (!rows->failed && !rows->deletes[table]) {
        g_autofree char *sql =
            g_strdup_printf("DELETE FROM %s WHERE %s", tables[table].name, tables[table].stale);
        expect(rows, sqlite3_prepare_v2(rows->db, sql, -1, &rows->deletes[table], NULL), SQLITE_OK);
    }
    if (rows->failed)
        return;
    sqlite3_stmt *statement = rows->deletes[table];
    for (int at = 0; at < TABLE_KEYS_MAX && at < sqlite3_bind_parameter_count(statement); at++)
        sqlite3_bind_int64(statement, at + 1, keys[at]);
    run(rows, statement);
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
