/* A page's rows as they are shown: sorted among their siblings, searched and folded. */
#ifndef PERFD_CLI_TOP_OUTLINE_H
#define PERFD_CLI_TOP_OUTLINE_H

#include <glib.h>
#include <stdint.h>

#include "cli/top/page.h"

struct entry {
    const json_t *row;
    uint64_t identity; /* the same from one answer to the next */
    uint32_t depth;
    bool has_children;
    bool is_folded;
};

/* What the user has done to one page. */
struct outline {
    const struct page *page;
    int sort; /* a column, or -1 */
    bool is_reversed;
    char *search;       /* or NULL */
    GHashTable *folded; /* identities */
    bool follows_row;   /* the cursor, once it has been moved */
    int cursor, first;  /* indexes of `entries` */
    json_t *rows;
    GArray *entries;
};

void outline_init(struct outline *outline, const struct page *page);
void outline_clear(struct outline *outline);

/* Takes `rows`, which may be NULL. */
void outline_fill(struct outline *outline, const json_t *result, json_t *rows);

/* NULL if there are none. */
const struct entry *outline_chosen(const struct outline *outline);

/* That of the chosen row, which must exist: the one searched for, if it has several; -1 for none.
 */
int outline_chosen_rank(const struct outline *outline);

void outline_move(struct outline *outline, int lines);

/* Brings the cursor into a view of `height` lines. */
void outline_scroll(struct outline *outline, int height);

/* These take effect at the next fill. Folding a row with nothing to fold goes to its parent. */
void outline_fold(struct outline *outline, bool is_folded);
void outline_fold_level(struct outline *outline);
void outline_sort_by_next(struct outline *outline, int direction, int screen_width);

#endif
