/* One simulated rank of an MPI program, and its reports as docs/wire-protocol.md gives them. */
#ifndef PERFD_BENCH_RANK_H
#define PERFD_BENCH_RANK_H

#include <stdio.h>

#include "lib/wire/codec.h"

#define PATHS 200 /* beside the root; each gains calls or time in every slice */
#define PEERS 6
#define SPOTS 40

struct world {
    const char *token;
    int size;
    uint64_t start_ns; /* since the epoch */
    uint64_t slice_ns;
};

struct rank {
    const struct world *world;
    int number;
    uint64_t random;
    uint64_t sequence;
    uint64_t elapsed_ns; /* a tick is a nanosecond */
    uint64_t steps;
    uint64_t ticks[PATHS + 1];
    uint64_t samples[SPOTS];
};

void rank_run_slice(struct rank *rank);
void rank_put_report(struct rank *rank, struct wire_writer *out, bool is_full);

/* A line "NAME CALLS NANOSECONDS" for each path: what the ranks have done, summed. */
void ranks_print_totals(const struct rank *ranks, int count, FILE *out);

#endif
