/* What the comparer knows of one rank. */
#ifndef PERFD_ANOMALY_SUBJECT_H
#define PERFD_ANOMALY_SUBJECT_H

#include "lib/anomaly/cpu_use.h"
#include "lib/anomaly/mix.h"
#include "lib/anomaly/pace.h"
#include "lib/anomaly/series.h"

enum measure {
    BY_PAST,      /* its work, against its own past */
    BY_PEERS,     /* the same, less what ranks of its kind lose at the time */
    BY_RUN_QUEUE, /* the CPU that others have taken from it */
    BY_WAITS,
    MEASURE_COUNT
};

struct moment {
    struct pace_slice pace;
    enum mix_verdict mix;
    bool has_io_burst;
    bool is_held_up; /* it polls for a rank that cannot run */
};

struct subject {
    uint32_t generation;
    struct mix *mix;
    struct pace *pace;
    struct moment moments[SERIES_LENGTH]; /* as in a series */
    struct series series[MEASURE_COUNT];
    struct cpu_use cpu;
    struct usual sleeps, io_bytes;       /* of a second */
    uint32_t calm_slices;                /* that its costs rest on */
    uint32_t odd_slices, waiting_slices; /* abnormal ones, less the others since */
    uint32_t doubted_slices;             /* that may have been a new phase, less the others since */
    uint32_t io_bursts;
    bool is_in_other_code; /* in the latest judged slice */
};

/* What the job's other ranks say of the judged slice. */
struct company {
    float shared_s;   /* what most ranks of its kind lose around it */
    bool is_doubtful; /* the mix of calls may be changing */
    bool is_novel;    /* some rank is in rare code, or most are in a lull or in I/O */
    float spreads_s[MEASURE_COUNT][SERIES_WINDOWS];
};

#define MOMENT_NOW (SERIES_LENGTH - 1)

void subject_init(struct subject *subject, uint32_t generation);
void subject_clear(struct subject *subject);

/* By how much the node's amount exceeds what is usual for a second; NAN if either is unknown. */
float beyond_usual(const struct usual *usual, float amount, const struct graph_node *node);

/* Leaves BY_PEERS and BY_RUN_QUEUE of the slice unknown, for the comparer to fill. */
void subject_take(struct subject *subject, const struct graph_node *node, bool follows);

/* A new phase began within the slices that are still to be judged. */
void subject_restart(struct subject *subject);

/* Of the node of HINDSIGHT graphs before. It learns from it too. */
void subject_judge(struct subject *subject, const struct graph_node *node, float slice_s,
                   const struct company *company, struct finding *finding);

#endif
