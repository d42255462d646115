/* What a model sees of one window: a sample for each rank, from the sums of the window's blocks. */
#ifndef PERFD_LEARNED_FRAME_H
#define PERFD_LEARNED_FRAME_H

#include "lib/anomaly/learned/model.h"

struct tally {
    float seconds, calls, inner_calls, polls;
};

/* What one rank did in one block. */
struct doings {
    int32_t rank;
    float slices, covered_s, waited_s, calls, messages, bytes, degree;
    struct tally paths[MODEL_PATHS_MAX];
};

struct link {
    uint32_t from, to;
    float messages;
};

struct block {
    GArray *doings; /* by node */
    GArray *links;
};

struct stretch {
    const struct model *model;
    const struct block *blocks; /* WINDOW_BLOCKS, the oldest first, with the same nodes */
    uint32_t ranks;
};

/* The inputs say what the rank and its neighbours called, and never how fast. */
struct sample {
    bool is_known;
    int32_t rank;
    float covered_s;
    float waited_s; /* in MPI */
    float *inputs;  /* see model_layout */
    float *seconds; /* by the model's paths */
    float *units;   /* the calls of each path and from it; 0 where its time is not judged */
};

struct frame {
    uint32_t count;         /* of the graph's nodes */
    uint32_t ranks;         /* the most that have had figures at once */
    struct sample *samples; /* by node */
    float *numbers;
};

struct frame *frame_create(const struct stretch *stretch);
void frame_destroy(struct frame *frame);

#endif
