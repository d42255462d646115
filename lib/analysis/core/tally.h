/* Threads' nodes, added up by row. */
#ifndef PERFD_ANALYSIS_CORE_TALLY_H
#define PERFD_ANALYSIS_CORE_TALLY_H

#include "lib/analysis/core/figures.h"
#include "lib/analysis/core/layout.h"
#include "lib/analysis/core/scope.h"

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
void tally_add_members(struct tally *tally, const struct scope *scope, guint first, guint end);

/* Costs as much as the rows in use, so one tally can serve thousands of ranks in turn. */
void tally_reset(struct tally *tally);

/* For how long it has lived, within any window. */
uint64_t thread_life_ticks(const struct thread *thread);

/* That of its longest-lived thread, which need not be the first. */
double process_life_s(const struct process *process);

/* Each node's ticks outside its children, by index; 0 for NODE_REPEATED. Free it with g_free. */
uint64_t *thread_exclusive_ticks(const struct thread *thread);

/* By index, whether a node has a child whose time is an estimate. Free it with g_free. */
bool *thread_estimated_children(const struct thread *thread);

#endif
