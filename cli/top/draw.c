/* The table, the help and the last line. */
#include <curses.h>

#include "cli/top/top.h"

#define INDENT_LEVELS_MAX 20
#define HELP_KEYS_WIDTH 13

static bool is_shown(const struct page_column *column)
{
    return column->needs <= screen_width();
}

static int width_of(const struct page_column *column, const struct pen *pen)
{
    return column->width ? column->width : MAX(screen_width() - pen->x, 0);
}

static void draw_titles(const struct outline *outline, const json_t *result)
{
    struct pen pen = {.y = TOP_LINES_ABOVE - 1};
    for (const struct page_column *column = outline->page->columns;; column++) {
        const bool is_sorted = column - outline->page->columns == outline->sort;
        const char *title = column->window_title && !isnan(window_of(result)) ? column->window_title
                                                                              : column->title;
        const char *mark = outline->is_reversed ? screen_glyph("▴", "^") : screen_glyph("▾", "v");
        g_autofree char *text = g_strconcat(title, is_sorted ? mark : "", NULL);
        if (is_shown(column)) {
            pen_cell(&pen, is_sorted ? INK_CHOSEN : INK_TITLE, width_of(column, &pen), text);
            pen_write(&pen, INK_TITLE, " ");
        }
        if (!column->width)
            return;
    }
}

/* Names keep at least half of their column, however deep they lie. */
static void draw_branch(const struct entry *entry, struct pen *pen)
{
    const int levels = MIN(INDENT_LEVELS_MAX, MAX(screen_width() - pen->x, 0) / 4);
    const bool is_deep = (int)entry->depth > levels;
    pen_cell(pen, INK_FAINT, -MAX(2 * MIN((int)entry->depth, levels), is_deep ? 6 : 0),
             is_deep ? format_word("[%u]", entry->depth).text : "");
    pen_write(pen, INK_FAINT,
              !entry->has_children ? "  "
              : entry->is_folded   ? screen_glyph("▸ ", "+ ")
                                   : screen_glyph("▾ ", "- "));
}

static void draw_cell(const struct page_column *column, struct spot_in_table spot, struct pen *pen)
{
    const int width = width_of(column, pen);
    if (column->draw)
        column->draw(spot, pen, width);
    else
        pen_cell(pen, INK_PLAIN, width,
                 column->text ? column->text(spot).text : text_or(spot.row, column->key, "-"));
    pen_write(pen, INK_PLAIN, " ");
}

/* Returns the text of its last column if that was cut. */
static const char *draw_row(const struct page *page, const json_t *result,
                            const struct entry *entry, struct pen *pen)
{
    const struct page_column *column = page->columns;
    for (; column->width; column++)
        if (is_shown(column))
            draw_cell(column, (struct spot_in_table){result, entry->row, column->key}, pen);
    if (page->holds == ROWS_OF_REGIONS)
        draw_branch(entry, pen);
    const char *text = column->key ? text_or(entry->row, column->key, "") : "";
    const bool is_cut = screen_text_width(text) > width_of(column, pen);
    draw_cell(column, (struct spot_in_table){result, entry->row, column->key}, pen);
    return is_cut ? text : NULL;
}

/* The same, of the row that the user has moved to. */
static const char *draw_rows(struct outline *outline, const json_t *result)
{
    const char *chosen_text = NULL;
    outline_scroll(outline, top_body_height());
    const int end = MIN(outline->first + top_body_height(), (int)outline->entries->len);
    for (int i = outline->first; i < end; i++) {
        struct pen pen = {TOP_LINES_ABOVE + i - outline->first, .is_chosen = i == outline->cursor};
        const char *cut = draw_row(outline->page, result,
                                   &g_array_index(outline->entries, struct entry, i), &pen);
        chosen_text = pen.is_chosen && outline->follows_row ? cut : chosen_text;
    }
    return chosen_text;
}

static void draw_message(enum ink ink, const char *text)
{
    g_autoptr(GPtrArray) lines = screen_fold(text, screen_width() - 2);
    for (guint i = 0; i < lines->len && (int)i < top_body_height(); i++)
        pen_write(&(struct pen){.y = TOP_LINES_ABOVE + (int)i, 1}, ink, lines->pdata[i]);
}

static void draw_body(struct top *top)
{
    struct outline *outline = top_outline(top);
    const json_t *result = top->answer.result;
    const char *cut = NULL;
    draw_titles(outline, result);
    if (!result)
        draw_message(top->answer.error ? INK_WARNING : INK_FAINT,
                     top->answer.error ? top->answer.error : "Asking...");
    else if (outline->entries->len)
        cut = draw_rows(outline, result);
    else
        draw_message(INK_PLAIN, outline->search ? "No row has this text. Esc shows all again."
                                                : outline->page->when_empty(result));
    struct pen pen = {.y = screen_height() - TOP_LINES_BELOW};
    if (pen.y > TOP_LINES_ABOVE && cut)
        pen_write(&pen, INK_STRONG, cut);
    else if (pen.y > TOP_LINES_ABOVE && result && outline->page->draw_legend)
        outline->page->draw_legend(result, &pen);
}

static void draw_help(void)
{
    const char *keys, *meaning;
    for (int i = 0; top_describe_key((size_t)i, &keys, &meaning); i++) {
        struct pen pen = {.y = TOP_LINES_ABOVE + i};
        pen_cell(&pen, INK_STRONG, -HELP_KEYS_WIDTH, keys);
        pen_write(&pen, INK_PLAIN, "  ");
        pen_write(&pen, INK_PLAIN, meaning);
    }
}

static void draw_hints(struct top *top, struct pen *pen)
{
    static const char *const hints[][2] = {{"?", "help"},  {"q", "quit"},   {"/", "search"},
                                           {"<>", "sort"}, {"w", "window"}, {"x", "exclude"},
                                           {"T", "trace"}};
    const struct outline *outline = top_outline(top);
    const bool has_rows = top->answer.result && outline->entries->len;
    const struct word place = format_word(" %d/%u", outline->cursor + 1, outline->entries->len);
    for (size_t i = 0; i < G_N_ELEMENTS(hints); i++) {
        pen_write(pen, INK_STRONG, hints[i][0]);
        pen_write(pen, INK_PLAIN, format_word(" %s  ", hints[i][1]).text);
    }
    if (has_rows && screen_width() - pen->x >= (int)strlen(place.text))
        pen_cell(pen, INK_FAINT, pen->x - screen_width(), place.text);
}

/* A long notice covers the lines above. */
static void draw_notice(const char *notice)
{
    g_autoptr(GPtrArray) lines = screen_fold(notice, screen_width());
    const int count = MIN((int)lines->len, MAX(screen_height() / 4, 1));
    for (int i = 0; i < count; i++) {
        struct pen pen = {.y = screen_height() - count + i};
        pen_write(&pen, INK_WARNING, lines->pdata[i]);
        pen_finish(&pen, INK_PLAIN);
    }
}

static void draw_footer(struct top *top)
{
    struct pen pen = {.y = screen_height() - 1};
    if (top->shows_help) {
        pen_write(&pen, INK_STRONG, "Press any key.");
    } else if (top->is_typing) {
        pen_write(&pen, INK_STRONG, "Search: ");
        pen_write(&pen, INK_PLAIN, top_outline(top)->search ? top_outline(top)->search : "");
        pen_write(&pen, INK_CHOSEN, " ");
    } else if (top->notice) {
        draw_notice(top->notice);
    } else {
        draw_hints(top, &pen);
    }
}

void top_draw(struct top *top)
{
    erase();
    top_draw_heading(top);
    if (top->shows_help)
        draw_help();
    else
        draw_body(top);
    draw_footer(top);
    refresh();
}
