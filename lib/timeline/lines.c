#include "lib/timeline/lines.h"

#include "lib/analysis/core/result.h"
#include "lib/timeline/sketch.h"

#define LINES_MAX 1024
#define CELLS_MAX 700000 /* in a picture: what a browser paints in a frame or two */
#define DEPTHS_MAX 64
#define SEARCHES_MAX 250000 /* for a picture: they are what takes its time */
#define FIRST_LETTER '#'    /* JSON needs no escape for any name's letter from here on */
#define NAMES_MAX 27000     /* their letters end before UTF-16's surrogates */
#define LETTER_BYTES_MAX 3

struct line {
    char *text;
    guint length, cells;
    guint repeats; /* not yet in the text */
    bool ends_blank;
};

static uint16_t name_of(struct canvas *canvas, uint32_t doing)
{
    if (!doing || canvas->name_of[doing])
        return canvas->name_of[doing];
    const size_t count = json_array_size(canvas->names);
    if (count < NAMES_MAX - 1)
        json_array_append(canvas->names, json_array_get(canvas->index->names, doing));
    else if (count < NAMES_MAX)
        json_array_append_new(canvas->names,
                              json_pack("{ssss}", "name", "(other regions)", "kind", "root"));
    return canvas->name_of[doing] = (uint16_t)(json_array_size(canvas->names) - 1);
}

static struct line line_of(guint cells)
{
    return (struct line){g_malloc_n(cells, LETTER_BYTES_MAX), .cells = cells};
}

static inline void put_letter(struct line *line, guint number)
{
    const gunichar letter = FIRST_LETTER + number;
    if (letter < 0x80)
        line->text[line->length++] = (char)letter;
    else
        line->length += (guint)g_unichar_to_utf8(letter, line->text + line->length);
}

static inline void end_call(struct line *line)
{
    if (line->repeats)
        put_letter(line, 2 * line->repeats - 1);
    line->repeats = 0;
}

static inline void begin_call(struct line *line, guint name)
{
    end_call(line);
    put_letter(line, 2 * name);
}

static json_t *finish(struct line *line)
{
    end_call(line);
    g_autofree char *text = line->text;
    return json_pack("{siso}", "cells", (int)line->cells, "text",
                     json_stringn_nocheck(text, line->length));
}

static struct grid grid_for(const struct canvas *canvas, guint cells, guint phase)
{
    return grid_of(canvas->span.from_ns, canvas->span.to_ns, cells, phase);
}

/* Its work follows the row's turns. */
static void sweep(struct canvas *canvas, const struct index_row *row, guint turn, struct line *line)
{
    const struct span *span = &canvas->span;
    const struct grid grid = grid_for(canvas, line->cells, 0);
    for (guint x = 0, end; x < line->cells; x = end) {
        turn = row_turn_at(row, grid_instant(&grid, x), turn);
        const int64_t next_ns =
            turn + 1 < row->turns->len ? ROW_TIME_NS(row, turn + 1) : span->to_ns;
        end = (guint)CLAMP((double)(next_ns - span->from_ns) / grid.cell_ns, x + 1, line->cells);
        end += end < line->cells && grid_instant(&grid, end) < next_ns;
        begin_call(line, name_of(canvas, ROW_PATH(row, turn)->doing));
        line->repeats = end - x - 1;
    }
}

/* For every `step`th cell from `cell` on, the turn at an instant within it. */
static void find_turns(const struct index_row *row, const struct grid *grid, guint cell, guint step,
                       guint *turns)
{
    if (sketch_serves(row->sketch, grid)) {
        sketch_pick(row->sketch, grid, cell, step, turns);
        for (guint x = cell; x < grid->cells; x += step)
            __builtin_prefetch(&ROW_TURN(row, turns[x]));
        return;
    }
    for (guint x = cell, turn = 0; x < grid->cells; x += step)
        turns[x] = turn = row_turn_near(row, grid_instant(grid, x), turn);
    for (guint x = cell; x < grid->cells; x += step)
        turns[x] = row_turn_at(row, grid_instant(grid, x), turns[x]);
}

/* Its work follows the cells, at which `count` rows take turns. */
static void sample(struct canvas *canvas, const struct index_row *rows, guint count, guint phase,
                   struct line *line)
{
    const struct grid grid = grid_for(canvas, line->cells, phase);
    g_autofree guint *turns = g_new0(guint, grid.cells);
    for (guint i = 0; i < MIN(count, grid.cells); i++)
        find_turns(&rows[i], &grid, i, count, turns);
    for (guint x = 0, i = 0; x < grid.cells; x++, i = i + 1 < count ? i + 1 : 0) {
        if (x && count == 1 && turns[x] == turns[x - 1])
            line->repeats++;
        else
            begin_call(line, name_of(canvas, ROW_PATH(&rows[i], turns[x])->doing));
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
    struct line line = line_of(is_dense ? cells : columns);
    if (is_dense)
        sample(canvas, rows, count, grid_phase_of(first), &line);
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
            line->repeats++;
        else
            begin_call(line, is_blank ? 0 : name_of(canvas, path->doing));
        line->ends_blank = is_blank;
    }
}

json_t *lines_of_calls(struct canvas *canvas, guint number)
{
    const struct index_row *row = INDEX_ROW(canvas->index, number);
    const struct grid grid = grid_for(canvas, canvas->columns, 0);
    struct line lines[DEPTHS_MAX];
    for (size_t i = 0; i < DEPTHS_MAX; i++)
        lines[i] = line_of(canvas->columns);
    uint32_t deepest = 1;
    for (guint x = 0, turn = 0; x < canvas->columns; x++) {
        const guint before = turn;
        turn = row_turn_at(row, grid_instant(&grid, x), before);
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
