/* What one report says of its process, in the terms of a graph. A reading refers only to
 * definitions, so another thread can take it while the process changes. */
#ifndef PERFD_ANOMALY_READING_H
#define PERFD_ANOMALY_READING_H

#include "lib/anomaly/graph.h"

#define READING_HELD_MAX_NS INT64_C(1000000000)

struct reading {
    uint32_t process; /* its index in the job */
    const char *step;
    bool has_events;
    bool is_last;
    bool was_held; /* by its daemon, for up to READING_HELD_MAX_NS */
    int64_t start_ns;
    int64_t end_ns;
    struct graph_node node; /* NODE_EXACT, NODE_STOPPED or NODE_GAP; an edge's `to` is a rank */
};

/* Keeps the room that it needs from one reading to the next. */
struct reader;

struct reader *reader_create(void);

/* For a live job, whose reports must come in order and whose changes must fit; see outline.h. */
struct reader *reader_create_frugal(void);
void reader_destroy(struct reader *reader);

/* `changes` are those of the process from `start_ns` to `end_ns`, in order of key; ones that do not
 * fit the process are ignored. `timings` has struct call_timing, or is NULL when that is unknown.
 * Free the result with g_free. */
struct reading *reader_read(struct reader *reader, const struct process *process, uint32_t index,
                            int64_t start_ns, int64_t end_ns, const GArray *changes,
                            const GArray *timings);

/* That of a frugal reader for the process at `index`; NULL until it has read that. */
const struct outline *reader_outline(const struct reader *reader, uint32_t index);

/* A reading with no figures, up to `end_ns`. */
struct reading *reading_without_figures(const struct process *process, uint32_t index,
                                        enum node_state state, int64_t end_ns);

size_t reading_size(const struct reading *reading);

#endif
