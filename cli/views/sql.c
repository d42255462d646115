/* perfctl sql: a query on a private copy of a job's database. */
#include <stdlib.h>

#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "cli/base/table.h"
#include "cli/source/source.h"
#include "cli/symbols/symbols.h"
#include "cli/views/statement.h"
#include "lib/base/text.h"
#include "lib/store/database.h"
#include "lib/store/store.h"

static const struct usage usage = {
    .operands = "[SOURCE] [QUERY]",
    .about = "Run one read-only SQLite query on a job, running or not. Without QUERY, list the\n"
             "views and their columns. A QUERY of - is read from standard input.\n",
    .examples = "  perfctl sql 42 'SELECT name, calls, exclusive_s FROM regions LIMIT 5'\n"
                "  perfctl sql --csv 'SELECT * FROM pairs'\n"
                "  perfctl sql results/ - < imbalance.sql\n",
    .max_operands = 2,
    .has_formats = true,
    .has_time_unit = true,
};

static const char list_views[] =
    "SELECT name AS view,"
    "       (SELECT group_concat(name, ', ') FROM pragma_table_info(s.name)) AS columns "
    "FROM sqlite_schema s WHERE type = 'view' ORDER BY name";

static GBytes *image_of(const char *name, double time_unit_s, struct error *err)
{
    struct source *source = source_open_in(name, time_unit_s, err);
    if (!source)
        return NULL;
    GBytes *image = source_image(source, err);
    source_close(source);
    return image;
}

/* The views can be listed before there is any job. */
static GBytes *empty_image(struct error *err)
{
    struct job *job = job_create();
    GBytes *image = store_image(job, err);
    job_destroy(job);
    return image;
}

static sqlite3 *open_read_only(const char *name, double time_unit_s, bool needs_job,
                               struct error *err)
{
    g_autoptr(GBytes) image =
        name || needs_job ? image_of(name, time_unit_s, err) : empty_image(err);
    g_autoptr(sqlite3) db = symbols_open_image(image, err);
    return db && database_exec(db, "PRAGMA query_only = ON", err) ? g_steal_pointer(&db) : NULL;
}

static void put_text(struct table *table, sqlite3_stmt *statement, int column)
{
    const char *bytes = (const char *)sqlite3_column_text(statement, column);
    size_t length = (size_t)sqlite3_column_bytes(statement, column);
    g_autofree char *text = bytes ? text_valid(bytes, length) : NULL;
    table_text(table, text);
}

static void put_blob(struct table *table, sqlite3_stmt *statement, int column)
{
    const unsigned char *bytes = sqlite3_column_blob(statement, column);
    g_autoptr(GString) hex = g_string_new(NULL);
    for (int i = 0; bytes && i < sqlite3_column_bytes(statement, column); i++)
        g_string_append_printf(hex, "%02X", bytes[i]);
    table_textf(table, "X'%s'", hex->str);
}

static void put_cell(struct table *table, sqlite3_stmt *statement, int column)
{
    switch (sqlite3_column_type(statement, column)) {
    case SQLITE_INTEGER:
        table_integer(table, sqlite3_column_int64(statement, column));
        break;
    case SQLITE_FLOAT:
        table_real(table, sqlite3_column_double(statement, column));
        break;
    case SQLITE_BLOB:
        put_blob(table, statement, column);
        break;
    default:
        put_text(table, statement, column);
    }
}

static bool print_rows(sqlite3_stmt *statement, enum output_format format)
{
    /* Most failures come with the first row, before anything is printed. */
    int result = sqlite3_step(statement);
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        return false;
    int columns = sqlite3_column_count(statement);
    struct table *table = table_create(stdout, format);
    for (int column = 0; column < columns; column++)
        table_column(table, sqlite3_column_name(statement, column), TABLE_AUTO);
    for (; result == SQLITE_ROW && !ferror(stdout); result = sqlite3_step(statement))
        for (int column = 0; column < columns; column++)
            put_cell(table, statement, column);
    if (result != SQLITE_ROW && result != SQLITE_DONE) {
        table_abandon(table);
        return false;
    }
    table_finish(table);
    return true;
}

static int run_query(const char *source, const char *query, const struct arguments *arguments)
{
    g_autofree char *piped = NULL;
    if (g_strcmp0(query, "-") == 0) {
        piped = statement_read_stdin();
        if (!piped)
            return EXIT_FAILURE;
        query = piped;
    }
    struct error err;
    g_autoptr(sqlite3) db = open_read_only(source, arguments->time_unit_s, query != NULL, &err);
    if (!db)
        return fail(&err);
    g_autoptr(sqlite3_stmt) statement = statement_prepare(db, query ? query : list_views);
    if (!statement)
        return EXIT_FAILURE;
    if (print_rows(statement, arguments->format))
        return EXIT_SUCCESS;
    say("the query failed: %s", sqlite3_errmsg(db));
    return EXIT_FAILURE;
}

/* For an operand that stands alone. */
static bool is_query(const char *operand)
{
    return strcmp(operand, "-") == 0 ||
           (strpbrk(operand, " \t\n") && !g_file_test(operand, G_FILE_TEST_EXISTS));
}

/* A query that begins with a comment would be taken for an option. */
static char **with_comments_indented(char **argv)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (; *argv; argv++) {
        bool is_comment = g_str_has_prefix(*argv, "--") && strchr(*argv, '\n');
        g_autofree char *word = g_strconcat(is_comment ? " " : "", *argv, NULL);
        g_strv_builder_add(builder, word);
    }
    return g_strv_builder_end(builder);
}

int command_sql(int argc G_GNUC_UNUSED, char **argv)
{
    struct arguments arguments;
    g_auto(GStrv) words = with_comments_indented(argv);
    if (!arguments_parse(&arguments, &usage, NULL, words))
        return EXIT_USAGE;
    const char *first = arguments.operands[0];
    const char *second = first ? arguments.operands[1] : NULL;
    int status = first && !second && is_query(first) ? run_query(NULL, first, &arguments)
                                                     : run_query(first, second, &arguments);
    arguments_clear(&arguments);
    return status;
}
