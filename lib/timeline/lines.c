#include "lib/timeline/lines.h"

#include "lib/analysis/result.h"

#define LINES_MAX 1024
#define DEPTHS_MAX 64
#define SEARCHES_MAX 300000 /* for a picture: they are what takes its time */
#define REPEAT 0x8000       /* in a word: so many more cells of the same call */

struct line {
    uint16_t *words;
    guint length, cells;
    bool ends_blank;
};

static uint16_t name_of(struct canvas *canvas, uint32_t doing)
{
    if (!doing || canvas->name_of[doing])
        return canvas->name_of[doing];
    const size_t count = json_array_size(canvas->names);
    if (count < REPEAT - 1)
        json_array_append(canvas->names, json_array_get(canvas->index->names, doing));
    else if (count < REPEAT)
        json_array_append_new(canvas->names,
                              json_pack("{ssss}", "name", "(other regions)", "kind", "root"));
    return canvas->name_of[doing] = (uint16_t)(json_array_size(canvas->names) - 1);
}

static void add_cell(struct line *line, uint16_t name, bool goes_on)
{
    if (goes_on && line->words[line->length - 1] & REPEAT)
        line->words[line->length - 1]++;
    else
        line->words[line->length++] = goes_on ? REPEAT + 1 : name;
}

static json_t *finish(struct line *line)
{
    for (guint i = 0; i < line->length; i++)
        line->words[i] = GUINT16_TO_LE(line->words[i]);
    g_autofree char *text =
        g_base64_encode((guchar *)line->words, line->length * sizeof *line->words);
    g_free(line->words);
    return json_pack("{siso}", "cells", (int)line->cells, "words", json_string_nocheck(text));
}

/* The instants follow the golden ratio, since even ones would beat against a program's loop. */
static int64_t instant_of(const struct span *span, double cell_ns, guint cell, guint phase)
{
    const uint32_t within = (cell + phase) * 2654435769u + (1u << 31);
    return span->from_ns + (int64_t)((cell + within / 0x1p32) * cell_ns);
}

static double cell_ns_of(const struct span *span, guint cells)
{
    return (double)(span->to_ns - span->from_ns) / cells;
}

/* Its `count` rows take turns at the cells. Where it has more to show than its share of the
 * searches, its cells are wider than a column. */
static json_t *line_of_rows(struct canvas *canvas, guint first, guint count, guint searches)
{
    const struct span *span = &canvas->span;
    const struct index_row *rows = INDEX_ROW(canvas->index, first);
    g_autofree guint *turns = g_new0(guint, count);
    turns[0] = row_turn_at(rows, span->from_ns, 0);
    const bool is_thinned =
        searches < canvas->columns &&
        (count > 1 || row_turn_at(rows, span->to_ns, turns[0]) - turns[0] > searches);
    struct line line = {g_new(uint16_t, canvas->columns),
                        .cells = is_thinned ? searches : canvas->columns};
    const double cell_ns = cell_ns_of(span, line.cells);
    for (guint x = 0, i = 0; x < line.cells; x++, i = i + 1 < count ? i + 1 : 0) {
        const guint before = turns[i];
        turns[i] =
            row_turn_at(&rows[i], instant_of(span, cell_ns, x, is_thinned ? first : 0), before);
        const bool goes_on = x && count == 1 && turns[i] == before;
        add_cell(&line, goes_on ? 0 : name_of(canvas, ROW_PATH(&rows[i], turns[i])->doing),
                 goes_on);
    }
    json_t *object = finish(&line);
    put_text(object, "label", rows->label);
    if (count > 1)
        put_text(object, "last_label", rows[count - 1].label);
    return object;
}

json_t *lines_of_rows(struct canvas *canvas)
{
    const struct span *span = &canvas->span;
    const guint count = MIN(span->rows, LINES_MAX);
    json_t *lines = json_array();
    for (uint64_t i = 0; i < count; i++) {
        const guint first = (guint)(i * span->rows / count),
                    end = (guint)((i + 1) * span->rows / count);
        json_array_append_new(lines, line_of_rows(canvas, span->first_row + first, end - first,
                                                  SEARCHES_MAX / count));
    }
    return lines;
}

/* Line 0 is (root). The calls down to `floor` have stayed open since the cell before. */
static void add_stack(struct canvas *canvas, struct line *lines, const struct call_path *path,
                      uint32_t floor)
{
    const uint32_t innermost = path->depth;
    for (uint32_t depth = DEPTHS_MAX; depth > 0; depth--) {
        struct line *line = &lines[depth - 1];
        while (path->depth > depth)
            path = PATH_AT(canvas->index->paths, path->parent);
        const bool is_blank = depth > innermost;
        add_cell(line, is_blank ? 0 : name_of(canvas, path->doing),
                 is_blank ? line->ends_blank : depth <= floor);
        line->ends_blank = is_blank;
    }
}

json_t *lines_of_calls(struct canvas *canvas, guint number)
{
    const struct index_row *row = INDEX_ROW(canvas->index, number);
    const double cell_ns = cell_ns_of(&canvas->span, canvas->columns);
    struct line lines[DEPTHS_MAX];
    for (size_t i = 0; i < DEPTHS_MAX; i++)
        lines[i] = (struct line){g_new(uint16_t, canvas->columns), .cells = canvas->columns};
    uint32_t deepest = 1;
    for (guint x = 0, turn = 0; x < canvas->columns; x++) {
        const guint before = turn;
        turn = row_turn_at(row, instant_of(&canvas->span, cell_ns, x, 0), before);
        add_stack(canvas, lines, ROW_PATH(row, turn), x ? row_floor(row, before, turn) : 0);
        deepest = MAX(deepest, ROW_PATH(row, turn)->depth);
    }
    json_t *calls = json_pack("{sisssi}", "row", (int)number, "label", row->label, "depth",
                              (int)deepest - 1),
           *list = put_array(calls, "lines");
    put_rank(calls, "rank", row->rank);
    for (size_t i = 0; i < DEPTHS_MAX; i++) {
        json_auto_t *line = finish(&lines[i]);
        if (i < deepest)
            json_array_append(list, line);
    }
    return calls;
}
