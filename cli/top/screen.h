/* The terminal: taking it over, and writing any text into cells. */
#ifndef PERFD_CLI_TOP_SCREEN_H
#define PERFD_CLI_TOP_SCREEN_H

#include <glib.h>

#include "lib/base/error.h"

enum ink {
    INK_PLAIN,
    INK_STRONG,
    INK_FAINT,
    INK_TITLE,
    INK_CHOSEN,
    INK_GOOD,
    INK_WARNING,
    INK_BAD,
    INK_COMPUTE,
    INK_MPI,
    INK_QUEUE,
    INK_HEAT, /* plus the index of a heat band */
};

/* Until screen_close, what the process writes on stderr can be read from `messages_fd`. */
struct screen {
    void *terminal;
    int messages_fd;
    int stderr_fd;
};

bool screen_open(struct screen *screen, struct error *err);
void screen_close(struct screen *screen);

int screen_width(void);
int screen_height(void);

/* A line is written from left to right, and what does not fit is cut. Text is escaped. */
struct pen {
    int y, x;
    bool is_chosen; /* the line of the cursor, in one ink */
};

void pen_write(struct pen *pen, enum ink ink, const char *text);

/* In exactly `width` columns; aligned to the right if that is negative. */
void pen_cell(struct pen *pen, enum ink ink, int width, const char *text);

/* Blanks up to the edge. */
void pen_finish(struct pen *pen, enum ink ink);

struct bar_part {
    enum ink ink;
    double share; /* of the width; NAN for none */
};

/* Parts differ by their glyphs too. */
void pen_bar(struct pen *pen, int width, const struct bar_part *parts, size_t count);

/* In columns, once it is escaped. */
int screen_text_width(const char *text);

/* The lines of `text`, broken at blanks to fit `width`; later ones are indented. */
GPtrArray *screen_fold(const char *text, int width);

/* The first if the terminal takes UTF-8. */
const char *screen_glyph(const char *unicode, const char *ascii);

#endif
