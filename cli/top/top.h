/* The state of perfctl top, which keys change and drawing shows. */
#ifndef PERFD_CLI_TOP_TOP_H
#define PERFD_CLI_TOP_TOP_H

#include "cli/top/outline.h"
#include "cli/top/question.h"

#define TOP_PAGES 6
#define TOP_LINES_ABOVE 4
#define TOP_LINES_BELOW 2

struct top {
    struct question question; /* what is to be shown */
    struct answer answer;     /* its `result` is NULL until that has come */
    struct outline outlines[TOP_PAGES];
    unsigned revision; /* counts changes of the question */
    gint64 revised_us; /* monotonic */
    char *notice;      /* shown until the next key */
    double waiting_s;  /* for the answer that is on its way */
    bool awaits_job;   /* a lone running job opens by itself, until a key is pressed */
    bool is_paused, is_typing, shows_help, has_quit;
};

struct outline *top_outline(struct top *top);
int top_body_height(void);

/* Call when the answer, the outline's settings or the screen's size have changed. */
void top_refill(struct top *top);

/* Call after changing the question; what answered the old one is no longer shown. */
void top_ask_anew(struct top *top);

void top_open_job(struct top *top, const char *source);

/* Takes `text`, which may be NULL. */
void top_notify(struct top *top, char *text);

/* Keys that are typed ahead wait a moment for the rows that they are meant for. */
bool top_holds_keys(const struct top *top);

void top_read_keys(struct top *top);
void top_draw(struct top *top);
void top_draw_heading(struct top *top);

/* False past the last. */
bool top_describe_key(size_t index, const char **keys, const char **meaning);

#endif
