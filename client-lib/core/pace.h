/* Thinned timing. A short, hot call path takes turns: a burst of timed calls, then a gap of random
 * length whose calls are only counted, and are taken to last as long as the burst's did. The
 * reporter chooses the paths (budget.h) and fits the guesses into the tree (estimates.h). */
#ifndef PERFD_CORE_PACE_H
#define PERFD_CORE_PACE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Long enough that the mispredicted branches at its start hardly show in its mean. */
#define PACE_BURST_CALLS 32

struct perfd_node;

struct pace {
    /* The thread's. `sequence` is odd while they change. */
    _Atomic uint32_t sequence;
    bool has_burst;
    _Atomic uint64_t turn_calls; /* the node's, when this burst or gap began */
    uint64_t turn_ticks;
    uint64_t random;
    _Atomic double mean_ticks;
    _Atomic double gap_ticks; /* guessed, for the gaps that have ended */
    _Atomic uint64_t gap_calls;
    _Atomic uint64_t lap_calls; /* the node's at the last perfd_poll_lap; 0 unless it is a poll */
    uint64_t lap_ticks;

    /* The reporter's. */
    _Atomic uint32_t mean_gap_calls; /* 0 to time every call; a poll's thread may raise it */
    uint32_t idle_rounds;
    uint64_t round_ticks;   /* the node's at the last round, as is the next */
    uint64_t round_untimed; /* calls */
    uint64_t untimed_calls; /* as last read, as is the next */
    double guessed_ticks;
    uint64_t seen_call; /* an untimed one that was found open, and when */
    uint64_t seen_ticks;
    uint64_t watched_open_ticks; /* for how long, once it has proved to be a long one */
    uint64_t watched_ticks;      /* of the long ones before it */
    uint64_t unwatched_ticks;    /* a guess at their beginnings and ends */
};

/* For the node's thread, between two of its calls: begin the next burst or gap, or time every call
 * from now on. */
void pace_turn(struct perfd_node *node);
void pace_stop(struct perfd_node *node);

/* For the reporter: bring the last part of `pace` up to date. */
void pace_read(const struct perfd_node *node, struct pace *pace, uint64_t now_ticks);

#endif
