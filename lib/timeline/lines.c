#include "lib/timeline/lines.h"

#include "lib/analysis/core/result.h"

#define LINES_MAX 1024
#define CELLS_MAX 700000 /* in a picture: what a browser paints in a frame or two */
#define DEPTHS_MAX 64
#define SEARCHES_MAX 250000 /* for a picture: they are what takes its time */
#define GOLDEN 2654435769u  /* 2^32 over the golden ratio */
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

static void begin_call(struct line *line, uint16_t name)
{
    line->words[line->length++] = name;
}

static void go_on(struct line *line, guint cells)
{
    if (cells && !(line->words[line->length - 1] & REPEAT))
        line->words[line->length++] = REPEAT;
    line->words[line->length - 1] += (uint16_t)cells;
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
    const uint32_t within = (cell + phase) * GOLDEN + (1u << 31);
    return span->from_ns + (int64_t)((cell + within / 0x1p32) * cell_ns);
}

/* Instants that moved evenly from line to line would draw waves that the job does not have. */
static guint scramble(guint number)
{
    number *= GOLDEN;
    return (number ^ number >> 15) * GOLDEN >> 8;
}

static double cell_ns_of(const struct span *span, guint cells)
{
    return (double)(span->to_ns - span->from_ns) / cells;
}

/* Its work follows the row's turns. */
static void sweep(struct canvas *canvas, const struct index_row *row, guint turn, struct line *line)
{
    const struct span *span = &canvas->span;
    const double cell_ns = cell_ns_of(span, line->cells);
    for (guint x = 0, end; x < line->cells; x = end) {
        turn = row_turn_at(row, instant_of(span, cell_ns, x, 0), turn);
        const int64_t next_ns =
            turn + 1 < row->turns->len ? ROW_TIME_NS(row, turn + 1) : span->to_ns;
        end = (guint)CLAMP((double)(next_ns - span->from_ns) / cell_ns, x + 1, line->cells);
        end += end < line->cells && instant_of(span, cell_ns, end, 0) < next_ns;
        begin_call(line, name_of(canvas, ROW_PATH(row, turn)->doing));
        go_on(line, end - x - 1);
    }
}

/* Its work follows the cells, at which `count` rows take turns. */
static void sample(struct canvas *canvas, const struct index_row *rows, guint count, guint phase,
                   struct line *line)
{
    const struct span *span = &canvas->span;
    const double cell_ns = cell_ns_of(span, line->cells);
    g_autofree guint *turns = g_new(guint, line->cells);
    for (guint x = 0; x < line->cells; x++)
        turns[x] = row_turn_near(&rows[x % count], instant_of(span, cell_ns, x, phase),
                                 x < count ? 0 : turns[x - count]);
    for (guint x = 0; x < line->cells; x++) {
        const struct index_row *row = &rows[x % count];
        turns[x] = row_turn_at(row, instant_of(span, cell_ns, x, phase), turns[x]);
        if (x && count == 1 && turns[x] == turns[x - 1])
            go_on(line, 1);
        else
            begin_call(line, name_of(canvas, ROW_PATH(row, turns[x])->doing));
    }
}

/* Its cells are wider than a column where there are many `lines`, the more so if it is dense. */
static json_t *line_of_rows(struct canvas *canvas, guint first, guint count, guint lines)
{
    const struct index_row *rows = INDEX_ROW(canvas->index, first);
    const guint from = row_turn_near(rows, canvas->span.from_ns, 0),
                to = row_turn_near(rows, canvas->span.to_ns, from),
                columns = MIN(CELLS_MAX / lines, canvas->columns),
                cells = MIN(SEARCHES_MAX / lines, columns);
    const bool is_dense = count > 1 || to - from > cells;
    struct line line = {g_new(uint16_t, canvas->columns), .cells = is_dense ? cells : columns};
    if (is_dense)
        sample(canvas, rows, count, scramble(first), &line);
    else
        sweep(canvas, rows, from, &line);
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
        json_array_append_new(lines,
                              line_of_rows(canvas, span->first_row + first, end - first, count));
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
        if (is_blank ? line->ends_blank : depth <= floor)
            go_on(line, 1);
        else
            begin_call(line, is_blank ? 0 : name_of(canvas, path->doing));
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
