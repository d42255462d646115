/* What the parts of the builder share. */
#ifndef PERFD_FORMATS_BUILDER_STATE_H
#define PERFD_FORMATS_BUILDER_STATE_H

#include "lib/formats/builder.h"

/* Far above any real amount, and far enough below infinity for every sum. */
#define AMOUNT_MAX 1e100

/* NAN is what the file has not stated, and INFINITY what it says is unknown. */
struct cell {
    double inclusive;
    double exclusive;
};

struct builder_rank {
    struct process *process;
    GHashTable *keys;     /* of its metadata */
    GHashTable *counters; /* metric to index + 1 */
};

struct builder_thread {
    int64_t rank_number;
    uint64_t number;
    struct builder *builder;
    struct builder_rank *rank;
    struct thread *thread;
    GHashTable *nodes;  /* path to index, where that is not its id */
    GPtrArray *columns; /* by metric: a GArray of cells by node, or NULL. Both may end early. */
    GArray *spot_times; /* double, in the file's unit */
};

struct builder {
    char *file;
    const struct import_options *options;
    struct job *job;
    char *fault;
    uint32_t *depths; /* by path id */
    uint32_t depth_count;
    uint32_t expected_paths;
    GPtrArray *metrics;  /* NULL for BUILDER_TIME */
    GHashTable *numbers; /* of the metrics */
    GHashTable *ranks;
    GHashTable *known_threads;
    GPtrArray *threads;
    GHashTable *sites; /* text to site */
    GArray *metadata;  /* struct metadatum, of all ranks */
    uint64_t nodes;
    double unit_s; /* 0 without times */
    bool unit_is_assumed;
    bool missing_calls_are_zero;
    int64_t summed_ranks;
};

/* Keeps the first. Returns false. */
bool builder_fail(struct builder *builder, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Each is false after any fault, its own or an earlier one. */
bool builder_has_room(struct builder *builder, uint64_t more_values);
bool builder_takes_name(struct builder *builder, const char *name);
bool builder_takes_count(struct builder *builder, double count);

/* Finds or adds the thread's node and its ancestors; NO_INDEX after a fault. */
uint32_t builder_node(struct builder_thread *thread, const struct path *path);

void builder_rank_metadatum(struct builder_rank *rank, struct metadatum metadatum);

#endif
