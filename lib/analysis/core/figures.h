/* What some nodes add up to: calls, times, and a column for each metric. */
#ifndef PERFD_ANALYSIS_CORE_FIGURES_H
#define PERFD_ANALYSIS_CORE_FIGURES_H

#include <jansson.h>
#include <math.h>

#include "lib/model/job.h"

struct column {
    const struct metric *metric;
    double inclusive;
    double exclusive; /* NAN for a counter that was not read in a child */
    /* A chosen counter has a column only where it was read, and says for how long that was. */
    bool is_counter;
    bool is_estimated;
    bool falls_short; /* on a node that was read; see column_is_partial */
    double inclusive_s;
    double exclusive_s;
    double nodes_s; /* the inclusive time of the nodes that were read */
};

struct figures {
    uint32_t threads; /* that add to it; the rest means nothing when this is 0 */
    uint32_t latest_thread;
    uint64_t calls;
    uint64_t timed_calls;
    uint32_t flags; /* enum node_flag, of any of its nodes; without a time, the times are NAN */
    bool is_estimated;
    bool has_estimated_child; /* so exclusive time is an estimate too */
    double inclusive_s;
    double exclusive_s;
    double shortest_s; /* not finite when unknown */
    double longest_s;
    GArray *columns; /* struct column, or NULL */
};

/* As fmin and fmax, which are calls. */
static inline double known_lesser(double known, double other)
{
    return isnan(known) || other < known ? other : known;
}

static inline double known_greater(double known, double other)
{
    return isnan(known) || other > known ? other : known;
}

static inline struct column *figures_column_at(const struct figures *figures, guint index)
{
    return &g_array_index(figures->columns, struct column, index);
}

static inline guint figures_column_count(const struct figures *figures)
{
    return figures->columns ? figures->columns->len : 0;
}

static inline void figures_add_column(struct figures *figures, const struct column *part)
{
    for (guint i = 0; i < figures_column_count(figures); i++) {
        struct column *sum = figures_column_at(figures, i);
        if (sum->metric == part->metric) {
            sum->inclusive += part->inclusive;
            sum->exclusive += part->exclusive;
            sum->is_estimated |= part->is_estimated;
            sum->falls_short |= part->falls_short;
            sum->inclusive_s += part->inclusive_s;
            sum->exclusive_s += part->exclusive_s;
            sum->nodes_s += part->nodes_s;
            return;
        }
    }
    if (!figures->columns)
        figures->columns = g_array_new(FALSE, FALSE, sizeof(struct column));
    g_array_append_vals(figures->columns, part, 1);
}

void figures_add(struct figures *sum, const struct figures *part);
void figures_clear(struct figures *figures);
void figures_free(struct figures *array, uint32_t count); /* `array` may be NULL */

/* NAN when they are unknown. */
double figures_calls(const struct figures *figures);

/* NULL when the row has nothing of that metric. */
const struct column *figures_column(const struct figures *figures, const char *metric);

/* Whether a counter was read for only a part of the row's time, or only in some of its threads. */
bool column_is_partial(const struct column *column, const struct figures *figures);

/* Whether a counter missed more of `whole_s` than its reading and the clock's can differ by. */
bool reading_falls_short(double read_s, double whole_s, bool is_open);

/* Adds the keys of FIGURES to `object`. */
void figures_put(const struct figures *figures, const struct region *region, json_t *object);

#endif
