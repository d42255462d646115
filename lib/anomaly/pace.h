/* How long a rank's calls take, against how long the same calls usually take it. */
#ifndef PERFD_ANOMALY_PACE_H
#define PERFD_ANOMALY_PACE_H

#include "lib/anomaly/scorer.h"

/* Seconds are those of one thread of the rank. Work is all but waiting in MPI. */
struct pace_slice {
    bool is_judged;     /* most of the slice went to code whose cost is known */
    bool is_novel;      /* it has a call that is new or rare */
    bool is_overdue;    /* the code between two calls has run, or runs, for longer than ever */
    bool is_lull;       /* the same, and by so much that it is other code */
    bool works_between; /* most of its work is in a region that has calls inside */
    bool polls;         /* such a region makes more polls than other calls */
    float lost_s;       /* by work */
    float between_s;    /* of that, in regions that have calls inside, such as (root) */
    float slack_s;      /* that it may lose, and only be back at a speed that it has often had */
    float usual_s;
    float busy_s;  /* the work of a recent slice */
    float doubt_s; /* how far off `usual_s` may be, since it rests on few slices or estimates */
    float grain_s; /* the same, since the slice cuts through an iteration */
    float wait_lost_s;
    float peer_lost_s;
    float unusual_s;   /* in code that is new or occasional */
    float under_way_s; /* in other code, that has neither ended nor become overdue */
    uint32_t kind;     /* the path that has most of its work; ranks of one kind are alike */
};

static inline bool pace_is_mostly_between(const struct pace_slice *slice)
{
    return slice->between_s > slice->lost_s / 2;
}

struct pace;

struct pace *pace_create(void);
void pace_destroy(struct pace *pace);

/* Once for each graph. `follows` says that none was left out before it. */
void pace_take(struct pace *pace, const struct graph_node *node, bool follows,
               struct pace_slice *slice);

/* These two are about the slice of HINDSIGHT calls before. */
void pace_explain(struct pace *pace, struct finding *finding);
void pace_learn(struct pace *pace, bool of_work, bool of_waits);

/* Costs may differ from now on. */
void pace_restart(struct pace *pace);

#endif
