/* A scorer judges each node of each graph. Blame, events and storage are the same for all of them:
 * see detector.h. */
#ifndef PERFD_ANOMALY_SCORER_H
#define PERFD_ANOMALY_SCORER_H

#include "lib/anomaly/graph.h"
#include "lib/model/scores.h"

/* Scores are in units of the usual noise, and from this one on a cell is abnormal. */
#define SCORE_ABNORMAL 5.0f

/* One side of a node's slice. A scorer need give only the scores. */
struct excess {
    float score;                         /* NAN when it cannot be judged */
    float lost_s;                        /* beyond the usual; may be negative */
    float usual_s;                       /* what the slowed part usually takes */
    struct path_share paths[CELL_PATHS]; /* with none, the node's longest are taken */
};

struct finding {
    struct excess own;        /* the rank itself is slow */
    struct excess waiting;    /* it waits longer in MPI, which blame.h traces back */
    enum anomaly_cause cause; /* of `own` */
    bool is_lasting;          /* from here on this counts as usual */
    /* For tracing a wait: sums over the slice and two on each side, since a late rank and one that
     * waits for it may book the time in different slices. With zeros, waits get no blame. */
    struct {
        float late_s;   /* lost by its own work, or spent in work that is new or rare */
        float unsure_s; /* of that, in a call that goes on and may yet end in time */
        float waited_s; /* beyond the usual */
        float peer_s;   /* of that, outside collectives */
    } around;
};

/* Has no scores and no paths. */
struct finding finding_blank(void);

/* Sets what a cell says of the loss. */
void cell_describe(struct score_cell *cell, const struct excess *excess, enum anomaly_cause cause);

/* A scorer's own structure begins with this. */
struct scorer {
    /* How many later graphs it wants to see before it judges one. */
    unsigned delay;
    /* Called with each graph, and after the last `delay` times with NULL; more may follow then.
     * `judged` is the graph of `delay` calls before, or NULL. `findings` has a blank one for each
     * of its nodes. */
    void (*take)(struct scorer *scorer, const struct graph *graph, const struct graph *judged,
                 struct finding *findings);
    void (*destroy)(struct scorer *scorer);
};

/* Compares each rank with its own past and with the ranks that are like it. */
struct scorer *comparer_create(void);

#endif
