/* The part of a trace that is on screen, and finding what lies in it. */
#ifndef PERFD_TIMELINE_SPAN_H
#define PERFD_TIMELINE_SPAN_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

struct span {
    int64_t from_ns, to_ns;
    guint first_row, rows;
};

static inline bool span_has_row(const struct span *span, guint row)
{
    return row - span->first_row < span->rows;
}

/* The first member of a message or a collective. Between hosts, it may end before it begins. */
struct interval {
    int64_t from_ns, to_ns;
    int64_t reach_ns; /* the latest end of this and all earlier ones */
};

/* By their beginnings. It sets their reach. */
void intervals_sort(GArray *items);

/* The next item from `*at` on that overlaps the span's times, or NULL. Start with 0. */
const void *intervals_next(GArray *items, const struct span *span, guint *at);

/* A request's number, brought between two bounds. */
double option_within(const json_t *options, const char *key, double least, double most,
                     double otherwise);

#endif
