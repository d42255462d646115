/* One table says what each key does, and is the help too. */
#include <curses.h>

#include "cli/top/top.h"

#define ESCAPE 27
#define DELETE 127
#define SEARCH_MAX 200
#define FAR (1 << 30)
/* A key such as KEY_UP, apart from the character that has its number. */
#define SPECIAL(code) (-(code))

/* What is on the screen, which is nothing while an answer is awaited. */
static const json_t *chosen_row(struct top *top)
{
    const struct entry *entry = outline_chosen(top_outline(top));
    return entry && top->answer.result ? entry->row : NULL;
}

static void show_page(struct top *top, const struct page *page)
{
    if (page->analysis && !top->question.source) {
        if (!chosen_row(top))
            return;
        top_open_job(top, text_at(chosen_row(top), "id"));
    }
    top->question.page = page;
    top_ask_anew(top);
}

static void choose_page(struct top *top, int index)
{
    show_page(top, page_at((size_t)index));
}

static void turn_page(struct top *top, int step)
{
    choose_page(top, ((int)(top_outline(top) - top->outlines) + step + TOP_PAGES) % TOP_PAGES);
}

static void toggle_tree(struct top *top, int unused G_GNUC_UNUSED)
{
    show_page(top, top->question.page == &page_tree ? &page_regions : &page_tree);
}

static void move_lines(struct top *top, int lines)
{
    outline_move(top_outline(top), lines);
}

static void move_pages(struct top *top, int pages)
{
    move_lines(top, pages * top_body_height());
}

static void fold(struct top *top, int is_folded)
{
    outline_fold(top_outline(top), is_folded);
}

static void fold_all(struct top *top, int is_folded)
{
    if (is_folded)
        outline_fold_level(top_outline(top));
    else
        g_hash_table_remove_all(top_outline(top)->folded);
}

static void enter(struct top *top, int unused G_GNUC_UNUSED)
{
    const json_t *row = chosen_row(top);
    const enum page_rows holds = top->question.page->holds;
    if (row && holds == ROWS_OF_JOBS) {
        top_open_job(top, text_at(row, "id"));
    } else if (row && holds == ROWS_OF_RANKS) {
        top->question.rank = outline_chosen_rank(top_outline(top));
        show_page(top, &page_regions);
    } else if (row) {
        fold(top, outline_chosen(top_outline(top))->has_children &&
                      !outline_chosen(top_outline(top))->is_folded);
    }
}

static void go_back(struct top *top, int unused G_GNUC_UNUSED)
{
    const bool was_in_rank =
        top->question.rank != ALL_RANKS && top->question.page->holds == ROWS_OF_REGIONS;
    if (top_outline(top)->search) {
        g_clear_pointer(&top_outline(top)->search, g_free);
        return;
    }
    top->question.rank = ALL_RANKS;
    show_page(top, was_in_rank ? &page_ranks : &page_jobs);
}

static void sort(struct top *top, int direction)
{
    struct outline *outline = top_outline(top);
    if (direction)
        outline_sort_by_next(outline, direction, screen_width());
    else if (outline->page->holds != ROWS_OF_TEXT)
        outline->is_reversed = !outline->is_reversed;
}

static void begin_search(struct top *top, int unused G_GNUC_UNUSED)
{
    top->is_typing = true;
    g_clear_pointer(&top_outline(top)->search, g_free);
}

static void next_window(struct top *top, int unused G_GNUC_UNUSED)
{
    static const double windows_s[] = {WINDOW_BY_STATE, 0, 2, 30, 300};
    size_t at = 0;
    while (at < G_N_ELEMENTS(windows_s) - 1 && windows_s[at] != top->question.last_s)
        at++;
    if (at == 0 && !text_is(top->answer.job, "state", "running"))
        at++; /* it shows the whole run already */
    top->question.last_s = windows_s[(at + 1) % G_N_ELEMENTS(windows_s)];
    top_ask_anew(top);
}

static void act(struct top *top, int deed)
{
    const json_t *row = top->question.page->holds == ROWS_OF_REGIONS ? chosen_row(top) : NULL;
    if (top->question.deed) {
        top_notify(top, g_strdup("The key before is still waiting for the daemon"));
    } else if (!top->question.page->analysis || (deed == DEED_EXCLUDE && !row)) {
        top_notify(top, g_strdup(deed == DEED_EXCLUDE ? "Choose a region first, on page 2 or 3"
                                                      : "Open a job first, with Enter"));
    } else {
        top->question.deed = (enum deed)deed;
        top->question.subject =
            json_pack("{ss? ss?}", "name", text_at(row, "name"), "kind", text_at(row, "kind"));
    }
}

static void pause_updates(struct top *top, int unused G_GNUC_UNUSED)
{
    top->is_paused = !top->is_paused;
}

static void show_help(struct top *top, int unused G_GNUC_UNUSED)
{
    top->shows_help = true;
}

static void quit(struct top *top, int unused G_GNUC_UNUSED)
{
    top->has_quit = true;
}

static void repaint(struct top *top G_GNUC_UNUSED, int unused G_GNUC_UNUSED)
{
    clearok(stdscr, TRUE);
}

static const struct binding {
    int keys[3];
    void (*act)(struct top *top, int argument);
    int argument;
    const char *names, *meaning; /* of this row and those after it that have none */
} bindings[] = {
    {{'\t'}, turn_page, 1, "1-6, Tab", "choose a page"},
    {{SPECIAL(KEY_BTAB)}, turn_page, .argument = -1},
    {{'1'}, choose_page, .argument = 0},
    {{'2'}, choose_page, .argument = 1},
    {{'3'}, choose_page, .argument = 2},
    {{'4'}, choose_page, .argument = 3},
    {{'5'}, choose_page, .argument = 4},
    {{'6'}, choose_page, .argument = 5},
    {{'t', SPECIAL(KEY_F(5))}, toggle_tree, 0, "t, F5", "regions as a tree, or flat"},
    {{SPECIAL(KEY_UP), 'k'},
     move_lines,
     -1,
     "Up, Down",
     "move; also k, j, PgUp, PgDn, Home and End"},
    {{SPECIAL(KEY_DOWN), 'j'}, move_lines, .argument = 1},
    {{SPECIAL(KEY_HOME), 'g'}, move_lines, .argument = -FAR},
    {{SPECIAL(KEY_END), 'G'}, move_lines, .argument = FAR},
    {{SPECIAL(KEY_PPAGE)}, move_pages, .argument = -1},
    {{SPECIAL(KEY_NPAGE)}, move_pages, .argument = 1},
    {{'\n', '\r', SPECIAL(KEY_ENTER)}, enter, 0, "Enter", "open a job or a rank; fold a region"},
    {{ESCAPE}, go_back, 0, "Esc", "end the search, leave the rank, or list the jobs"},
    {{SPECIAL(KEY_LEFT)}, fold, true, "Left, Right", "fold and unfold a region"},
    {{SPECIAL(KEY_RIGHT)}, fold, .argument = false},
    {{'-'}, fold_all, true, "-, +", "fold all at this depth, and unfold all"},
    {{'+', '='}, fold_all, .argument = false},
    {{'>', SPECIAL(KEY_F(6))}, sort, 1, "<, >, F6", "sort by another column"},
    {{'<'}, sort, .argument = -1},
    {{'r', 'I'}, sort, 0, "r", "reverse the order"},
    {{'/', SPECIAL(KEY_F(3)), SPECIAL(KEY_F(4))},
     begin_search,
     0,
     "/, F3",
     "show only rows with some text, or a rank"},
    {{'w'}, next_window, 0, "w", "the whole run, or the last 2 s, 30 s or 5 min"},
    {{'x'}, act, DEED_EXCLUDE, "x", "exclude this region from now on, on all ranks"},
    {{'u'}, act, DEED_UNDO, "u", "undo the latest exclusion"},
    {{'T'}, act, DEED_TRACE, "T", "trace all ranks for a few seconds"},
    {{' ', 'Z'}, pause_updates, 0, "Space", "pause the screen, and go on"},
    {{'?', 'h', SPECIAL(KEY_F(1))}, show_help, 0, "?, F1", "this help"},
    {{'q', SPECIAL(KEY_F(10))}, quit, 0, "q, F10", "quit"},
    {{'\f'}, repaint, .argument = 0},
};

bool top_describe_key(size_t index, const char **keys, const char **meaning)
{
    for (size_t i = 0; i < G_N_ELEMENTS(bindings); i++) {
        *keys = bindings[i].names;
        *meaning = bindings[i].meaning;
        if (*keys && index-- == 0)
            return true;
    }
    return false;
}

/* False for a key that ends the search and has its usual meaning. */
static bool type(struct top *top, int key)
{
    struct outline *outline = top_outline(top);
    g_autoptr(GString) text = g_string_new(outline->search);
    const bool erases = key == SPECIAL(KEY_BACKSPACE) || key == DELETE || key == '\b';
    top->is_typing = erases || key >= ' ';
    if (key == ESCAPE)
        g_string_truncate(text, 0);
    else if (erases && text->len)
        g_string_truncate(text, (gsize)(g_utf8_prev_char(text->str + text->len) - text->str));
    else if (!erases && key >= ' ' && text->len < SEARCH_MAX)
        g_string_append_unichar(text, (gunichar)key);
    g_free(outline->search);
    outline->search = text->len ? g_strdup(text->str) : NULL;
    return key > 0 || erases;
}

static void take_key(struct top *top, int key)
{
    top->awaits_job = false;
    top_notify(top, NULL);
    if (top->shows_help) {
        top->shows_help = false;
        return;
    }
    if (top->is_typing && type(top, key))
        return;
    for (const struct binding *row = bindings; row < bindings + G_N_ELEMENTS(bindings); row++)
        for (size_t i = 0; i < G_N_ELEMENTS(row->keys); i++)
            if (key && row->keys[i] == key)
                row->act(top, row->argument);
}

void top_read_keys(struct top *top)
{
    wint_t code;
    for (int kind; !top->has_quit && !top_holds_keys(top) && (kind = get_wch(&code)) != ERR;) {
        const int key = kind == KEY_CODE_YES ? SPECIAL((int)code) : (int)code;
        const bool only_moves =
            !top->is_typing && (key == SPECIAL(KEY_UP) || key == SPECIAL(KEY_DOWN));
        if (key != SPECIAL(KEY_RESIZE))
            take_key(top, key);
        if (top->answer.result && !only_moves)
            top_refill(top);
    }
}
