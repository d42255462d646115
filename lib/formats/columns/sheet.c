#include "lib/formats/columns/sheet.h"

#include "lib/formats/doubling.h"

void sheet_clear(struct sheet *sheet)
{
    g_free(sheet->cells);
    g_free(sheet->ends);
}

static int refuse(struct error *err)
{
    error_set(err, ERROR_LIMIT, "more values than the limit of %d", BUILDER_VALUES_MAX);
    return PLACE_STOP;
}

double cell_value(const struct item *item)
{
    if (item->type == ITEM_NUMBER || item->type == ITEM_NULL)
        return item->number;
    return item->type == ITEM_STRING ? cell_value_of_text(item->text, item->length) : CELL_TEXT;
}

int sheet_add_cell(struct sheet *sheet, uint32_t column, const struct item *item, struct error *err)
{
    double value = cell_value(item);
    if (isnan(value))
        return PLACE_SKIP;
    if (sheet->cell_count == BUILDER_VALUES_MAX)
        return refuse(err);
    sheet->cells = with_room(sheet->cells, sheet->cell_count, sizeof *sheet->cells);
    sheet->cells[sheet->cell_count++] = (struct cell){value, column};
    return PLACE_SKIP;
}

int sheet_end_row(struct sheet *sheet, struct error *err)
{
    if (sheet->row_count == BUILDER_VALUES_MAX)
        return refuse(err);
    sheet->ends = with_room(sheet->ends, sheet->row_count, sizeof *sheet->ends);
    sheet->ends[sheet->row_count++] = sheet->cell_count;
    return PLACE_SKIP;
}

struct row sheet_row(const struct sheet *sheet, uint32_t index)
{
    uint32_t first = index ? sheet->ends[index - 1] : 0;
    size_t count = sheet->ends[index] - first;
    return (struct row){.cells = count ? sheet->cells + first : NULL, .cell_count = count};
}

double row_value(const struct row *row, uint32_t column)
{
    for (size_t i = 0; i < row->cell_count; i++)
        if (row->cells[i].column == column)
            return row->cells[i].value;
    return NAN;
}
