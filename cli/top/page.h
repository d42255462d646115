/* A page of perfctl top: what it asks for, and how its rows look. */
#ifndef PERFD_CLI_TOP_PAGE_H
#define PERFD_CLI_TOP_PAGE_H

#include "cli/base/fields.h"
#include "cli/top/screen.h"
#include "lib/base/units.h"

/* `result` is that of the page's analysis. */
struct spot_in_table {
    const json_t *result;
    const json_t *row;
    const char *key; /* the column's */
};

struct page_column {
    const char *title;
    const char *window_title; /* if it differs where figures are rates */
    int width;                /* negative to align right; 0 for the last, which takes the rest */
    int needs;                /* the narrowest screen that shows it */
    const char *key;
    /* What it sorts by, highest first. Without this it sorts by the text under `key`. */
    double (*value)(struct spot_in_table spot);
    /* One of these; with neither it shows the text under `key`. */
    struct word (*text)(struct spot_in_table spot);
    void (*draw)(struct spot_in_table spot, struct pen *pen, int width);
};

enum page_rows {
    ROWS_OF_TEXT, /* in an order of their own */
    ROWS_OF_JOBS,
    ROWS_OF_REGIONS,
    ROWS_OF_RANKS,
};

struct page {
    const char *name;
    enum page_rows holds;
    const char *analysis; /* NULL for the list of jobs */
    const char *flag;     /* an option of it, or NULL */
    bool has_window;
    const struct page_column *columns; /* end with the one of width 0 */
    int sort;                          /* the column that it starts with; -1 for the rows' order */
    /* Objects, of which those with a "depth" hang under an earlier one. */
    json_t *(*rows)(json_t *result, int width, int height);
    const char *(*when_empty)(const json_t *result);
    void (*draw_legend)(const json_t *result, struct pen *pen); /* or NULL */
};

extern const struct page page_jobs, page_regions, page_tree, page_ranks, page_strip, page_why;

/* In the order of their keys; NULL past the last. */
const struct page *page_at(size_t index);

static inline double value_at_key(struct spot_in_table spot)
{
    return number_at(spot.row, spot.key);
}

/* NAN for the whole run. */
static inline double window_of(const json_t *result)
{
    return number_at(json_object_get(result, "window"), "covered_s");
}

/* For a result with no rows. */
const char *page_nothing_recorded(const json_t *result);

#endif
