#include "lib/store/packed_rows.h"

/* Most cells are small integers, so those past the types stand for themselves. */
static inline void put_integer(struct wire_writer *out, int64_t value)
{
    wire_put_uint(out, value >= 0 ? (uint64_t)value + CELL_TYPE_COUNT : CELL_INTEGER);
    if (value < 0)
        wire_put_int(out, value);
}

static void put_other(struct wire_writer *out, struct cell cell)
{
    wire_put_uint(out, cell.type);
    if (cell.type == CELL_REAL) {
        wire_put_number(out, cell.real);
    } else if (cell.type != CELL_NULL) {
        wire_put_uint(out, cell.size);
        wire_put_bytes(out, cell.data, cell.size);
    }
}

static void put_head(struct wire_writer *out, enum table_id table, bool is_deletion)
{
    wire_put_uint(out, 2 * (table - PACKED_TABLE_FIRST) + is_deletion);
}

void packed_rows_put(struct wire_writer *out, enum table_id table, const int64_t *keys,
                     const void *record)
{
    put_head(out, table, false);
    for (int at = 0; tables[table].keys[at]; at++)
        put_integer(out, keys[at]);
    for (const struct column *column = tables[table].columns; column->name; column++) {
        const struct cell cell = cell_of(column, record);
        if (cell.type == CELL_INTEGER)
            put_integer(out, cell.integer);
        else
            put_other(out, cell);
    }
}

void packed_rows_delete_stale(struct wire_writer *out, enum table_id table, const int64_t *keys)
{
    put_head(out, table, true);
    for (int at = 0; at < TABLE_KEYS_MAX; at++)
        put_integer(out, keys[at]);
}

enum table_id packed_rows_get_head(struct wire_reader *in, bool *is_deletion)
{
    const uint64_t head = wire_get_uint(in);
    in->failed |= head / 2 > PACKED_TABLE_LAST - PACKED_TABLE_FIRST;
    const enum table_id table = PACKED_TABLE_FIRST + (in->failed ? 0 : head / 2);
    *is_deletion = head % 2;
    in->failed |= *is_deletion && !tables[table].stale;
    return table;
}

struct cell packed_rows_get_cell(struct wire_reader *in)
{
    const uint64_t head = wire_get_uint(in);
    if (head >= CELL_TYPE_COUNT)
        return (struct cell){CELL_INTEGER, .integer = (int64_t)(head - CELL_TYPE_COUNT)};
    if (head == CELL_INTEGER)
        return (struct cell){CELL_INTEGER, .integer = wire_get_int(in)};
    if (head == CELL_REAL)
        return (struct cell){CELL_REAL, .real = wire_get_number(in)};
    const struct wire_string string =
        head == CELL_NULL ? (struct wire_string){0} : wire_get_string(in);
    return (struct cell){(enum cell_type)head, .data = string.text, .size = string.length};
}
