#include "cli/views/statement.h"

#include <errno.h>

#include "cli/base/command.h"
#include "cli/base/output.h"
#include "lib/base/text_file.h"
#include "lib/store/database.h"

#define TEXT_MAX (1 << 20)
#define CONTEXT_BYTES 60 /* shown on each side of an error */
#define READ_ONLY "sql only reads: a query cannot change, attach or load anything"

/* Windows PowerShell writes UTF-16. */
static const char *encoding_of(const char *bytes, size_t length)
{
    bool is_utf16 = length >= 2 && (!memcmp(bytes, "\xff\xfe", 2) || !memcmp(bytes, "\xfe\xff", 2));
    return is_utf16 ? "UTF-16" : "UTF-8";
}

char *statement_read_stdin(void)
{
    g_autofree char *bytes = g_malloc(TEXT_MAX + 1);
    size_t length = fread(bytes, 1, TEXT_MAX + 1, stdin);
    if (ferror(stdin)) {
        say("cannot read the query from standard input: %s", g_strerror(errno));
        return NULL;
    }
    if (length > TEXT_MAX) {
        say("the query on standard input is longer than the limit of 1 MiB");
        return NULL;
    }
    g_autofree char *text =
        g_convert(bytes, (gssize)length, "UTF-8", encoding_of(bytes, length), NULL, &length, NULL);
    if (!text || strlen(text) != length) {
        say("the query on standard input is not UTF-8 text; save it as UTF-8");
        return NULL;
    }
    /* SQLite would let a comment run on past a line that ends in CR alone. */
    return text_plain_lines(text);
}

static bool is_among(const char *name, const char *const *names)
{
    for (; *names; names++)
        if (g_ascii_strcasecmp(name, *names) == 0)
            return true;
    return false;
}

/* Refuses what sqlite3_stmt_readonly would let pass. */
static int authorize(void *refused, int action, const char *first, const char *second,
                     const char *database G_GNUC_UNUSED, const char *view G_GNUC_UNUSED)
{
    static const char *const loaders[] = {"load_extension", "fts3_tokenizer", NULL};
    static const char *const describers[] = {
        "table_info", "table_xinfo",      "table_list",    "index_list",
        "index_info", "foreign_key_list", "function_list", NULL,
    };
    bool allowed = true;
    if (action == SQLITE_ATTACH || action == SQLITE_DETACH || action == SQLITE_TRANSACTION ||
        action == SQLITE_SAVEPOINT || action == SQLITE_REINDEX)
        allowed = false;
    else if (action == SQLITE_FUNCTION)
        allowed = !is_among(second, loaders);
    else if (action == SQLITE_PRAGMA)
        allowed = is_among(first, describers) ||
                  (!second && g_ascii_strcasecmp(first, "user_version") == 0);
    if (!allowed && refused)
        *(bool *)refused = true;
    return allowed ? SQLITE_OK : SQLITE_DENY;
}

static char *shown(const char *from, const char *to)
{
    g_autofree char *part = g_strndup(from, (size_t)(to - from));
    return output_escape(g_strdelimit(part, "\t\r", ' '));
}

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

static void show_line(const char *line, const char *place)
{
    const char *from = place - MIN(place - line, CONTEXT_BYTES);
    const char *to = place + MIN(strcspn(place, "\n"), CONTEXT_BYTES);
    while (from < place && continues_character(*from))
        from++;
    while (continues_character(*to))
        to++;
    g_autofree char *before = shown(from, place);
    g_autofree char *after = shown(place, to);
    int width = 0;
    for (const char *at = before; *at; at = g_utf8_next_char(at))
        width += g_unichar_iswide(g_utf8_get_char(at)) ? 2 : 1;
    fprintf(stderr, "    %s%s\n    %*s^\n", before, after, width, "");
}

static void say_at(const char *text, const char *place, const char *message)
{
    const char *line = text;
    unsigned row = 1, column = 1;
    for (const char *at = text; at < place; at++) {
        column += !continues_character(*at);
        if (*at == '\n') {
            line = at + 1;
            row++;
            column = 1;
        }
    }
    say("query:%u:%u: %s", row, column, message);
    show_line(line, place);
}

/* NULL when SQLite does not know. */
static const char *place_of_error(sqlite3 *db, const char *text)
{
    size_t length = strlen(text);
    if (strcmp(sqlite3_errmsg(db), "incomplete input") == 0) {
        while (length > 0 && g_ascii_isspace(text[length - 1]))
            length--;
        return text + length;
    }
#if SQLITE_VERSION_NUMBER >= 3038000
    int offset = sqlite3_error_offset(db);
    if (offset >= 0 && (size_t)offset <= length)
        return text + offset;
#endif
    return NULL;
}

static bool is_in_double_quotes(const char *cause, const char *text)
{
    static const char unknown[] = "no such column: ";
    g_autofree char *quoted = g_str_has_prefix(cause, unknown)
                                  ? g_strdup_printf("\"%s\"", cause + strlen(unknown))
                                  : NULL;
    return quoted && strstr(text, quoted);
}

static const char *hint_for(const char *cause, const char *text)
{
    if (is_in_double_quotes(cause, text))
        return " (text goes in 'single quotes'; perfctl sql lists the columns)";
    /* Both come with text that is pasted from a document, and SQLite takes them for letters. */
    if (strstr(cause, "\u00a0"))
        return " (replace the no-break space with a plain one)";
    if (strstr(cause, "\u2018") || strstr(cause, "\u201c"))
        return " (replace the curly quotes with plain ones)";
    if (g_str_has_prefix(cause, "no such table") || g_str_has_prefix(cause, "no such column"))
        return " (perfctl sql lists the views and their columns)";
    return "";
}

static void say_error(sqlite3 *db, const char *text)
{
    const char *cause = sqlite3_errmsg(db);
    g_autofree char *message = g_strconcat(cause, hint_for(cause, text), NULL);
    const char *place = place_of_error(db, text);
    if (place)
        say_at(text, place, message);
    else
        say("query: %s", message);
}

static bool is_blank(sqlite3 *db, const char *text)
{
    g_autoptr(sqlite3_stmt) statement = NULL;
    return sqlite3_prepare_v2(db, text, -1, &statement, NULL) == SQLITE_OK && !statement;
}

/* SQLite rejects a change to a view before it asks anyone. */
static bool is_change_to_view(const char *message)
{
    return g_str_has_prefix(message, "cannot modify") || g_str_has_prefix(message, "use DROP");
}

sqlite3_stmt *statement_prepare(sqlite3 *db, const char *text)
{
    g_autoptr(sqlite3_stmt) statement = NULL;
    const char *rest = NULL;
    bool refused = false;
    sqlite3_set_authorizer(db, authorize, &refused);
    int result = sqlite3_prepare_v2(db, text, -1, &statement, &rest);
    sqlite3_set_authorizer(db, authorize, NULL);

    if (refused || (statement && !sqlite3_stmt_readonly(statement)) ||
        (result != SQLITE_OK && is_change_to_view(sqlite3_errmsg(db))))
        say(READ_ONLY);
    else if (result != SQLITE_OK)
        say_error(db, text);
    else if (!statement)
        say("the query is empty; try: SELECT * FROM regions");
    else if (!is_blank(db, rest))
        say_at(text, rest + strspn(rest, " \t\r\n"), "sql runs one statement at a time");
    else if (sqlite3_bind_parameter_count(statement) > 0)
        say("the query has a parameter, which nothing would fill; write its value in the query");
    else
        return g_steal_pointer(&statement);
    return NULL;
}
