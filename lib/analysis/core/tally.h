/* Threads' nodes, added up by row. */
#ifndef PERFD_ANALYSIS_CORE_TALLY_H
#define PERFD_ANALYSIS_CORE_TALLY_H

#include <jansson.h>

#include "lib/analysis/core/layout.h"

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

struct tally {
    const struct layout *layout;
    struct figures *figures; /* by row */
    GArray *used;            /* uint32_t: the rows that have figures */
    uint32_t threads;
};

void tally_init(struct tally *tally, const struct layout *layout);
void tally_clear(struct tally *tally);

void tally_add_thread(struct tally *tally, const struct process *process,
                      const struct thread *thread);
void tally_add_process(struct tally *tally, const struct process *process);

/* Costs as much as the rows in use, so one tally can serve thousands of ranks in turn. */
void tally_reset(struct tally *tally);

/* Each node's ticks outside its children, by index; 0 for NODE_REPEATED. Free it with g_free. */
uint64_t *thread_exclusive_ticks(const struct thread *thread);

/* By index, whether a node has a child whose time is an estimate. Free it with g_free. */
bool *thread_estimated_children(const struct thread *thread);

void figures_add(struct figures *sum, const struct figures *part);
void figures_clear(struct figures *figures);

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
