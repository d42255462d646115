#include "cli/top/screen.h"

#include <curses.h>
#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "cli/base/heat_scale.h"
#include "cli/base/output.h"

#define ESCAPE_DELAY_MS 50

/* Blue and yellow, which colour-blind people tell apart too. */
static const struct style {
    short text, ground;
    attr_t with_colour, without;
} styles[INK_HEAT] = {
    [INK_PLAIN] = {-1, -1, A_NORMAL, A_NORMAL},
    [INK_STRONG] = {-1, -1, A_BOLD, A_BOLD},
    [INK_FAINT] = {-1, -1, A_DIM, A_NORMAL},
    [INK_TITLE] = {COLOR_WHITE, COLOR_BLUE, A_BOLD, A_UNDERLINE},
    [INK_CHOSEN] = {COLOR_BLACK, COLOR_CYAN, A_NORMAL, A_REVERSE},
    [INK_GOOD] = {COLOR_GREEN, -1, A_BOLD, A_BOLD},
    [INK_WARNING] = {COLOR_YELLOW, -1, A_BOLD, A_BOLD},
    [INK_BAD] = {COLOR_WHITE, COLOR_RED, A_BOLD, A_REVERSE},
    [INK_COMPUTE] = {COLOR_BLUE, -1, A_BOLD, A_NORMAL},
    [INK_MPI] = {COLOR_YELLOW, -1, A_NORMAL, A_NORMAL},
    [INK_QUEUE] = {COLOR_MAGENTA, -1, A_NORMAL, A_NORMAL},
};

static void choose_colours(void)
{
    if (!has_colors() || !output_has_colour(stdout) || start_color() == ERR)
        return;
    use_default_colors();
    for (int ink = 1; ink < INK_HEAT; ink++)
        init_pair((short)ink, styles[ink].text, styles[ink].ground);
    for (int band = HEAT_CALM + 1; COLORS >= 256 && band < HEAT_BANDS; band++)
        init_pair((short)(INK_HEAT + band), heat_band(band)->text, heat_band(band)->ground);
}

static attr_t attributes_of(enum ink ink)
{
    if (ink >= INK_HEAT)
        return COLORS >= 256 && ink > INK_HEAT + HEAT_CALM ? COLOR_PAIR(ink) : A_NORMAL;
    return COLORS ? COLOR_PAIR(ink) | styles[ink].with_colour : styles[ink].without;
}

static void catch_messages(struct screen *screen)
{
    int ends[2];
    screen->messages_fd = screen->stderr_fd = -1;
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return;
    screen->messages_fd = ends[0];
    screen->stderr_fd = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2(ends[1], STDERR_FILENO);
    close(ends[1]);
}

bool screen_open(struct screen *screen, struct error *err)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return error_set(err, ERROR_INVALID,
                         "top needs a terminal (with ssh, add -t); in a script, use perfctl report "
                         "--last 10s");
    screen->terminal = newterm(NULL, stdout, stdin);
    if (screen->terminal && !tigetstr("cup")) {
        endwin();
        delscreen(g_steal_pointer(&screen->terminal));
    }
    if (!screen->terminal)
        return error_set(err, ERROR_INVALID,
                         "cannot draw on a terminal of the type \"%.40s\"; try TERM=xterm",
                         g_getenv("TERM") ? g_getenv("TERM") : "");
    cbreak();
    noecho();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    set_escdelay(ESCAPE_DELAY_MS);
    curs_set(0);
    choose_colours();
    catch_messages(screen);
    return true;
}

void screen_close(struct screen *screen)
{
    endwin();
    delscreen(screen->terminal);
    if (screen->messages_fd < 0)
        return;
    dup2(screen->stderr_fd, STDERR_FILENO);
    close(screen->stderr_fd);
    close(screen->messages_fd);
}

int screen_width(void)
{
    return COLS;
}

int screen_height(void)
{
    return LINES;
}

const char *screen_glyph(const char *unicode, const char *ascii)
{
    return g_get_charset(NULL) ? unicode : ascii;
}

static int width_of(gunichar character)
{
    return character < 0x80 ? 1 : wcwidth((wchar_t)character);
}

static int text_width(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += abs(width_of(g_utf8_get_char(text)));
    return width;
}

int screen_text_width(const char *text)
{
    g_autofree char *escaped = output_escape(text);
    return text_width(escaped);
}

static const char *find_break(const char *line, int room)
{
    const char *edge = line;
    while (*edge && ((room -= abs(width_of(g_utf8_get_char(edge)))) >= 0 || edge == line))
        edge = g_utf8_next_char(edge);
    const char *blank = *edge ? memrchr(line, ' ', (size_t)(edge - line) + 1) : NULL;
    return blank && blank > line + strspn(line, " ") ? blank : edge;
}

GPtrArray *screen_fold(const char *text, int width)
{
    g_autofree char *escaped = output_escape(text);
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (const char *line = escaped, *indent = ""; *line || !*indent; indent = "    ") {
        const char *end = find_break(line, width - (int)strlen(indent));
        g_ptr_array_add(lines, g_strdup_printf("%s%.*s", indent, (int)(end - line), line));
        line = end + strspn(end, " ");
    }
    return lines;
}

static void put(struct pen *pen, gunichar character)
{
    const int width = width_of(character);
    const wchar_t wide = width < 0 ? L'?' : (wchar_t)character;
    if (pen->x + abs(width) <= COLS)
        mvaddnwstr(pen->y, pen->x, &wide, 1);
    pen->x += abs(width);
}

static void pad(struct pen *pen, int end)
{
    while (pen->x < MIN(end, COLS))
        put(pen, ' ');
}

/* `text` is escaped already. A cut is marked, since half a number is a wrong one. */
static void write_up_to(struct pen *pen, const char *text, int end)
{
    const bool is_cut = pen->x + text_width(text) > end;
    for (; *text && pen->x + abs(width_of(g_utf8_get_char(text))) <= end - is_cut;
         text = g_utf8_next_char(text))
        put(pen, g_utf8_get_char(text));
    if (is_cut && pen->x < end)
        put(pen, g_utf8_get_char(screen_glyph("…", "$")));
}

static void dip(const struct pen *pen, enum ink ink)
{
    attrset(attributes_of(pen->is_chosen ? INK_CHOSEN : ink));
}

void pen_write(struct pen *pen, enum ink ink, const char *text)
{
    g_autofree char *escaped = output_escape(text);
    dip(pen, ink);
    write_up_to(pen, escaped, COLS);
}

void pen_cell(struct pen *pen, enum ink ink, int width, const char *text)
{
    g_autofree char *escaped = output_escape(text);
    const int end = pen->x + abs(width);
    dip(pen, ink);
    if (width < 0)
        pad(pen, end - text_width(escaped));
    write_up_to(pen, escaped, MIN(end, COLS));
    pad(pen, end);
}

void pen_finish(struct pen *pen, enum ink ink)
{
    dip(pen, ink);
    pad(pen, COLS);
}

static const char *glyph_of(enum ink ink)
{
    return ink == INK_MPI     ? screen_glyph("░", "=")
           : ink == INK_QUEUE ? screen_glyph("•", "*")
                              : screen_glyph("■", "#");
}

void pen_bar(struct pen *pen, int width, const struct bar_part *parts, size_t count)
{
    const int start = pen->x;
    double filled = 0;
    for (size_t i = 0; i < count; i++) {
        const char *glyph = glyph_of(parts[i].ink);
        filled = fmin(filled + fmax(parts[i].share, 0), 1);
        dip(pen, parts[i].ink);
        while (pen->x < start + lround(filled * width))
            put(pen, g_utf8_get_char(glyph));
    }
    dip(pen, INK_PLAIN);
    pad(pen, start + width);
}
