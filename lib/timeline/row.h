/* One thread of a trace, so that its open calls at any instant are one search away. A turn is an
 * entry or an exit, and takes 12 bytes. */
#ifndef PERFD_TIMELINE_ROW_H
#define PERFD_TIMELINE_ROW_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Region N of the trace is DOING_REGION + N. */
enum {
    DOING_UNKNOWN, /* it was not traced */
    DOING_ROOT,
    DOING_REGION,
};

/* The first two are their own doings, at the depths 0 and 1. */
struct call_path {
    uint32_t parent, doing, depth;
};

struct turn {
    uint32_t path : 31;  /* from here on */
    uint32_t is_cut : 1; /* the trace begins or stops here, and not the call */
};

/* Turn 0 is before all time, with DOING_UNKNOWN. */
struct index_row {
    char *label, *host;
    int32_t rank;
    const GArray *paths; /* struct call_path, shared by all rows */
    GArray *times_ns;    /* int64_t, ascending */
    GArray *turns;
    GArray *signposts_ns; /* int64_t: some of those times, at even steps */
    GArray *floors;       /* uint32_t: the least depth in each block of turns */
    struct sketch *sketch;
};

#define PATH_AT(paths, index) (&g_array_index(paths, struct call_path, index))
#define ROW_TURN(row, turn_) g_array_index((row)->turns, struct turn, turn_)
#define ROW_TIME_NS(row, turn) g_array_index((row)->times_ns, int64_t, turn)
#define ROW_PATH(row, turn) PATH_AT((row)->paths, ROW_TURN(row, turn).path)

/* Its other members are the caller's to fill, and its texts and sketch the row's to free. */
void row_init(struct index_row *row, const GArray *paths);
void row_clear(void *row);

void row_add(struct index_row *row, int64_t time_ns, struct turn turn);

/* The last turn at or before `time_ns`, which is not before `at_least`. */
guint row_turn_at(const struct index_row *row, int64_t time_ns, guint at_least);

/* A turn shortly before that one, from much less memory. It begins to fetch what row_turn_at will
 * need from there, so ask for many before you search. */
guint row_turn_near(const struct index_row *row, int64_t time_ns, guint at_least);

/* The least depth of the turns from `first` to `last`. */
uint32_t row_floor(const struct index_row *row, guint first, guint last);

/* The turn furthest from `turn`, forwards or backwards, with none below `depth` on the way. */
guint row_reach(const struct index_row *row, guint turn, uint32_t depth, bool is_forwards);

#endif
