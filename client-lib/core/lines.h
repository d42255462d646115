/* Hits and time of source lines. Each thread sums them on a sheet of its own for each function. */
#ifndef PERFD_CORE_LINES_H
#define PERFD_CORE_LINES_H

#include "client-lib/core/lines_adapter.h"
#include "client-lib/core/tree.h"

/* A stopwatch is one word, so that any read of it is consistent: twice the ticks so far or, while
 * it runs, 1 more than twice what must be added to the clock to get them. */
static inline void stopwatch_start(_Atomic uint64_t *watch, uint64_t now)
{
    POKE(*watch, PEEK(*watch) - (2 * now - 1));
}

static inline void stopwatch_stop(_Atomic uint64_t *watch, uint64_t now)
{
    POKE(*watch, PEEK(*watch) + (2 * now - 1));
}

static inline uint64_t stopwatch_ticks(uint64_t watch, uint64_t now)
{
    return (uint64_t)((int64_t)(watch & 1 ? watch + (2 * now - 1) : watch) / 2);
}

struct line_tally {
    _Atomic uint64_t hits;
    _Atomic uint64_t watch;
    _Atomic uint64_t mpi_watch; /* its clock is the thread's `mpi_watch` */
    uint32_t open_calls;        /* only the outermost runs the watches */
};

struct line_sheet {
    struct thread *thread;
    struct line_sheet *older;
    uint32_t first_line;
    uint32_t line_count;
    struct line_tally tallies[]; /* the whole function's, then one for each line */
};

struct perfd_listing {
    const struct perfd_name *function;
    const struct perfd_name *file;
    const struct perfd_name *text; /* or NULL */
    uint32_t first_line;
    uint32_t line_count;
    struct perfd_listing *older;
    struct line_sheet *_Atomic newest_sheet;
    struct line_sheet *_Atomic latest_used;
    uint64_t reported_digests[]; /* the reporter's; one for each tally */
};

struct lines {
    struct perfd_listing *_Atomic newest;
    const char *first_patterns;           /* of PERFD_LINES */
    const char *_Atomic ordered_patterns; /* or NULL */
    void (*_Atomic apply)(void);
    bool may_wait;
    _Atomic uint64_t ordered_version;
    _Atomic uint64_t applied_version;
    uint64_t reported_state; /* the reporter's */
};

struct wire_reader;

void lines_init(struct lines *lines);
void lines_after_fork(struct lines *lines);

/* Obey SET_LINES. */
void lines_set(struct wire_reader *fields);

#endif
