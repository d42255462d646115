#include "lib/analysis/cell_table.h"

#include "lib/analysis/core/result.h"

struct cells {
    const struct cell_table *table;
    char *name;
    enum cell_type type;
    const struct cells *original; /* or NULL */
    double first;
    double *values; /* NULL while all are `first` */
    size_t count;
    size_t room;
};

struct cell_table {
    GPtrArray *columns;
    GHashTable *by_name;
    size_t rows;
    size_t expected_rows;
};

static void cells_destroy(void *data)
{
    struct cells *column = data;
    g_free(column->name);
    g_free(column->values);
    g_free(column);
}

struct cell_table *cell_table_create(void)
{
    const struct cell_table table = {.columns = g_ptr_array_new_with_free_func(cells_destroy),
                                     .by_name = g_hash_table_new(g_str_hash, g_str_equal)};
    return g_memdup2(&table, sizeof table);
}

void cell_table_destroy(struct cell_table *table)
{
    g_hash_table_unref(table->by_name);
    g_ptr_array_unref(table->columns);
    g_free(table);
}

void cell_table_expect(struct cell_table *table, size_t rows)
{
    table->expected_rows = rows;
}

struct cells *cell_table_column(struct cell_table *table, const char *name, const char *key,
                                enum cell_type type)
{
    g_autofree char *whole = g_strjoin("_", name, key, NULL);
    struct cells *column = g_hash_table_lookup(table->by_name, whole);
    if (column)
        return column;
    column = g_new(struct cells, 1);
    *column = (struct cells){table, g_steal_pointer(&whole), type, .first = NAN};
    g_ptr_array_add(table->columns, column);
    g_hash_table_insert(table->by_name, column->name, column);
    return column;
}

void cell_table_repeat(struct cell_table *table, const char *name, const char *key,
                       const struct cells *original)
{
    cell_table_column(table, name, key, original->type)->original = original;
}

static void make_room(struct cells *column)
{
    const bool was_constant = !column->values;
    const size_t expected = column->table->expected_rows;
    column->room = column->count < expected ? expected : 2 * column->count + 64;
    column->values = g_renew(double, column->values, column->room);
    for (size_t i = 0; was_constant && i < column->count; i++)
        column->values[i] = column->first;
}

static bool is_first(const struct cells *column, double value)
{
    return isnan(value) ? isnan(column->first) : value == column->first;
}

static void append(struct cells *column, double value)
{
    if (column->count == 0)
        column->first = value;
    if (column->values || !is_first(column, value)) {
        if (!column->values || column->count == column->room)
            make_room(column);
        column->values[column->count] = value;
    }
    column->count++;
}

static void catch_up(struct cells *column)
{
    if (!column->values && isnan(column->first))
        column->count = MAX(column->count, column->table->rows);
    while (column->count < column->table->rows)
        append(column, NAN);
}

G_GNUC_NO_INLINE static void set_slowly(struct cells *column, double value)
{
    catch_up(column);
    if (column->count == column->table->rows)
        append(column, value);
}

void cells_set(struct cells *column, double value)
{
    value = isfinite(value) ? value : NAN;
    const bool is_next = column->count == column->table->rows;
    if (is_next && column->count < column->room)
        column->values[column->count++] = value;
    else if (is_next && !column->values && is_first(column, value))
        column->count++;
    else
        set_slowly(column, value);
}

void cell_table_end_row(struct cell_table *table)
{
    table->rows++;
}

void cell_table_describe(struct cell_table *table, json_t *result)
{
    static const char *const types[] = {
        [CELL_REAL] = "real", [CELL_COUNT] = "count", [CELL_MARK] = "mark"};
    put_count(result, "rows", table->rows);
    json_t *columns = put_array(result, "columns");
    for (guint i = 0; i < table->columns->len; i++) {
        struct cells *column = table->columns->pdata[i];
        json_t *object = add_object(columns);
        catch_up(column);
        put_text(object, "name", column->name);
        put_text(object, "type", types[column->type]);
        if (column->original)
            put_text(object, "repeats", column->original->name);
        else if (!column->values)
            put_real(object, "constant", column->first);
    }
}

void cell_table_write(const struct cell_table *table, FILE *out)
{
    for (guint i = 0; i < table->columns->len; i++) {
        const struct cells *column = table->columns->pdata[i];
        if (column->values &&
            fwrite(column->values, sizeof(double), table->rows, out) < table->rows)
            return;
    }
}
