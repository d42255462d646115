#include "lib/store/screening.h"

/* SQLite takes other spellings of a type too, so these leave out rather than choose. */
#define OBJECTS "(SELECT name FROM sqlite_schema WHERE type NOT IN ('view', 'trigger')) AS o"

static const char find_computing[] =
    "SELECT o.name FROM " OBJECTS ", pragma_table_xinfo(o.name) AS c "
    "WHERE c.hidden OR length(c.dflt_value) > 32 OR instr(c.dflt_value, '(') "
    "UNION ALL "
    "SELECT o.name FROM " OBJECTS
    ", pragma_index_list(o.name) AS i, pragma_index_xinfo(i.name) AS c "
    "WHERE i.partial OR c.cid = -2";

/* The query's first value, or NULL, for g_free. */
static bool first_text(sqlite3 *db, const char *sql, char **text, struct error *err)
{
    g_autoptr(sqlite3_stmt) query = NULL;
    if (sqlite3_prepare_v2(db, sql, -1, &query, NULL) != SQLITE_OK)
        return database_failed(db, err);
    const int result = sqlite3_step(query);
    if (result == SQLITE_ROW)
        *text = g_strdup((const char *)sqlite3_column_text(query, 0));
    return result == SQLITE_ROW || result == SQLITE_DONE || database_failed(db, err);
}

static bool computes_nothing(sqlite3 *db, struct error *err)
{
    g_autofree char *table = NULL;
    return first_text(db, find_computing, &table, err) &&
           (!table ||
            error_set(err, ERROR_INVALID,
                      "table %.64s has a computed column, default or index, which perfd never "
                      "writes and does not run",
                      table));
}

/* False also where SQLite is built without dbstat. */
static bool has_no_more_pages_than_the_file(sqlite3 *db)
{
    static const char sql[] =
        "SELECT NOT EXISTS (SELECT 1 FROM dbstat('main') "
        "                   LIMIT 1 OFFSET (SELECT page_count FROM pragma_page_count('main')))";
    int64_t holds;
    return database_integer(db, sql, &holds, NULL) && holds;
}

/* Many times as slow. A fault in the pages comes under a heading; one in a row has none, and is
 * left for the row's reader to name. */
static bool has_sound_pages(sqlite3 *db, struct error *err)
{
    g_autofree char *verdict = NULL;
    if (!first_text(db, "PRAGMA quick_check(1)", &verdict, err))
        return false;
    const char *last_line = verdict ? strrchr(verdict, '\n') : NULL;
    return !last_line || error_set(err, ERROR_INVALID, "it is damaged (%s)", last_line + 1);
}

bool screening_admits(sqlite3 *db, struct error *err)
{
    return computes_nothing(db, err) &&
           (has_no_more_pages_than_the_file(db) || has_sound_pages(db, err));
}
