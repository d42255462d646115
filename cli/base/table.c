#include "cli/base/table.h"

#include <glib.h>
#include <libsmartcols.h>
#include <math.h>

#include "lib/base/csv.h"
#include "lib/base/text.h"

struct table_column {
    char *heading;
    enum table_align align;
    bool has_text;
};

/* How one format writes. `start` comes once the columns are known. */
struct renderer {
    void (*start)(struct table *table);
    void (*cell)(struct table *table, const json_t *value);
    void (*finish)(struct table *table);
};

struct table {
    FILE *out;
    const struct renderer *renderer;
    GArray *columns;
    bool is_started;
    size_t row;
    guint column;
    json_t *keys;                  /* of JSON rows */
    struct libscols_table *layout; /* of text */
    struct libscols_line *line;
};

static struct table_column *column_at(const struct table *table, guint index)
{
    return &g_array_index(table->columns, struct table_column, index);
}

static bool is_last_column(const struct table *table)
{
    return table->column + 1 == table->columns->len;
}

/* A value that is neither a string nor null, as JSON spells it. */
static char *spell(const json_t *value)
{
    char *dumped = json_dumps(value, OUTPUT_JSON_FLAGS);
    char *text = g_strdup(dumped);
    free(dumped);
    return text;
}

static void text_start(struct table *table)
{
    table->layout = scols_new_table();
    scols_table_set_stream(table->layout, table->out);
    scols_table_set_column_separator(table->layout, "  ");
    scols_table_enable_noencoding(table->layout, 1);
    scols_table_enable_colors(table->layout, output_has_colour(table->out));
    /* A number that is cut to fit the terminal is a wrong number. */
    scols_table_set_termforce(table->layout, SCOLS_TERMFORCE_NEVER);
    for (guint i = 0; i < table->columns->len; i++) {
        g_autofree char *heading = output_escape(column_at(table, i)->heading);
        struct libscols_column *column = scols_table_new_column(table->layout, heading, 0, 0);
        scols_cell_set_color(scols_column_get_header(column), "bold");
    }
}

static void text_cell(struct table *table, const json_t *value)
{
    if (table->column == 0)
        table->line = scols_table_new_line(table->layout, NULL);
    g_autofree char *text = json_is_string(value) ? output_escape(json_string_value(value))
                            : json_is_null(value) ? g_strdup("-")
                                                  : spell(value);
    column_at(table, table->column)->has_text |= json_is_string(value);
    scols_line_set_data(table->line, table->column, text);
}

static void text_finish(struct table *table)
{
    for (guint i = 0; i < table->columns->len; i++) {
        const struct table_column *column = column_at(table, i);
        if (column->align == TABLE_RIGHT || (column->align == TABLE_AUTO && !column->has_text))
            scols_column_set_flags(scols_table_get_column(table->layout, i), SCOLS_FL_RIGHT);
    }
    if (table->row > 0) {
        scols_print_table(table->layout);
        return;
    }
    /* The library prints nothing for a table without lines. */
    for (guint i = 0; i < table->columns->len; i++) {
        g_autofree char *heading = output_escape(column_at(table, i)->heading);
        fprintf(table->out, "%s%s", heading, i + 1 == table->columns->len ? "\n" : "  ");
    }
}

static void csv_start(struct table *table)
{
    for (guint i = 0; i < table->columns->len; i++) {
        csv_text(table->out, column_at(table, i)->heading);
        fputc(i + 1 == table->columns->len ? '\n' : ',', table->out);
    }
}

static void csv_cell(struct table *table, const json_t *value)
{
    if (json_is_string(value)) {
        csv_text(table->out, json_string_value(value));
    } else if (json_is_array(value) || json_is_object(value)) {
        g_autofree char *text = spell(value);
        csv_text(table->out, text);
    } else if (!json_is_null(value)) {
        output_json_value(table->out, value);
    } else if (table->columns->len == 1) {
        fputs("\"\"", table->out); /* readers skip an empty line */
    }
    fputc(is_last_column(table) ? '\n' : ',', table->out);
}

static void objects_start(struct table *table)
{
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    table->keys = json_array();
    for (guint i = 0; i < table->columns->len; i++) {
        char *key = g_strdup(column_at(table, i)->heading);
        for (unsigned repeat = 1; g_hash_table_contains(taken, key); repeat++) {
            g_free(key);
            key = g_strdup_printf("%s:%u", column_at(table, i)->heading, repeat);
        }
        json_array_append_new(table->keys, text_json(key));
        g_hash_table_add(taken, key);
    }
    fputs("{\n  \"columns\": ", table->out);
    output_json_value(table->out, table->keys);
    fputs(",\n  \"rows\": [", table->out);
}

static void objects_cell(struct table *table, const json_t *value)
{
    if (table->column == 0)
        fputs(table->row ? ",\n    {" : "\n    {", table->out);
    output_json_value(table->out, json_array_get(table->keys, table->column));
    fputs(": ", table->out);
    output_json_value(table->out, value);
    fputs(is_last_column(table) ? "}" : ", ", table->out);
}

static void objects_finish(struct table *table)
{
    fputs(table->row ? "\n  ]\n}\n" : "]\n}\n", table->out);
}

static const struct renderer renderers[] = {
    [OUTPUT_TEXT] = {text_start, text_cell, text_finish},
    [OUTPUT_CSV] = {csv_start, csv_cell, NULL},
    [OUTPUT_JSON] = {objects_start, objects_cell, objects_finish},
};

struct table *table_create(FILE *out, enum output_format format)
{
    struct table *table = g_new0(struct table, 1);
    table->out = out;
    table->renderer = &renderers[format];
    table->columns = g_array_new(FALSE, FALSE, sizeof(struct table_column));
    return table;
}

static void start(struct table *table)
{
    if (!table->is_started)
        table->renderer->start(table);
    table->is_started = true;
}

void table_abandon(struct table *table)
{
    for (guint i = 0; i < table->columns->len; i++)
        g_free(column_at(table, i)->heading);
    g_array_unref(table->columns);
    json_decref(table->keys);
    scols_unref_table(table->layout);
    g_free(table);
}

void table_finish(struct table *table)
{
    start(table);
    if (table->renderer->finish)
        table->renderer->finish(table);
    table_abandon(table);
}

void table_column(struct table *table, const char *heading, enum table_align align)
{
    struct table_column column = {g_strdup(heading), align, false};
    g_array_append_val(table->columns, column);
}

void table_value(struct table *table, const json_t *value)
{
    start(table);
    table->renderer->cell(table, value ? value : json_null());
    if (++table->column == table->columns->len) {
        table->column = 0;
        table->row++;
    }
}

static void take_value(struct table *table, json_t *value)
{
    table_value(table, value);
    json_decref(value);
}

void table_text(struct table *table, const char *text)
{
    take_value(table, text_json(text));
}

void table_textf(struct table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    table_text(table, text);
}

void table_integer(struct table *table, long long value)
{
    take_value(table, json_integer(value));
}

void table_real(struct table *table, double value)
{
    take_value(table, isfinite(value) ? json_real(value) : NULL);
}

void table_columns(struct table *table, const char *const *keys)
{
    for (; *keys; keys++)
        table_column(table, *keys, TABLE_AUTO);
}

void table_values(struct table *table, const json_t *object, const char *const *keys)
{
    for (; *keys; keys++)
        table_value(table, json_object_get(object, *keys));
}

void table_print_csv(const json_t *rows, const char *const *keys)
{
    struct table *table = table_create(stdout, OUTPUT_CSV);
    table_columns(table, keys);
    for (size_t i = 0; i < json_array_size(rows); i++)
        table_values(table, json_array_get(rows, i), keys);
    table_finish(table);
}
