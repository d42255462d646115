/* Choosing past jobs, and removing them from the catalog. Only what lies in a job's own folder of
 * the state directory goes: never an experiment directory, and never a job that runs.
 * All of it reads the disk, and may be called in any thread. */
#ifndef PERFD_STORE_PRUNING_H
#define PERFD_STORE_PRUNING_H

#include "lib/store/catalog.h"

#define PRUNE_ANY_SIZE UINT64_MAX

/* Of the jobs that `choice` and `ids` pick, one goes if it is too old, or, oldest first, while the
 * user stores too much. */
struct prune_rules {
    struct job_choice choice;
    const json_t *ids;     /* an array of strings; NULL for any */
    double ended_before_s; /* since the epoch; 0 for none, INFINITY for all */
    uint64_t bytes_max;    /* of all the user's jobs */
    double spared_since_s; /* jobs that ended later stay in any case; INFINITY for none */
};

/* From the keys of the request job.prune, which it goes on using. */
bool prune_rules_read(struct prune_rules *rules, const json_t *options, struct error *err);

struct pruning {
    struct shelf shelf;
    struct catalog_index *index;
    GPtrArray *doomed;     /* struct index_row of `index`, oldest first */
    uint64_t bytes;        /* of those */
    uint64_t stored_bytes; /* of all the user's jobs, before the pruning */
    GArray *running;       /* uint64_t: the ids that were picked, but run */
    struct error failure;  /* the first; its message is empty if there was none */
    guint tried;           /* of `doomed` */
    guint removed;         /* these are moved to its front */
};

struct pruning *pruning_plan(struct shelf shelf, const struct prune_rules *rules,
                             summariser summarise);
void pruning_destroy(struct pruning *pruning);

bool pruning_dooms(const struct pruning *pruning, uint64_t id);

/* Let the job stay, and return whether it was doomed. The second then counts it as running. */
bool pruning_keep(struct pruning *pruning, uint64_t id);
void pruning_spare(struct pruning *pruning, uint64_t id);

/* Remove jobs for about a tenth of a second, and return whether any are left to remove. */
bool pruning_step(struct pruning *pruning);

/* After the last step, or to give up before it: `doomed` and `bytes` become what has gone. */
void pruning_end(struct pruning *pruning);

/* The result of job.prune. */
json_t *pruning_json(const struct pruning *pruning);

/* The most that any one of `count` users may store, so that together they keep within `total` and
 * nobody with less than the others loses anything. PRUNE_ANY_SIZE if all of it fits. */
uint64_t pruning_fair_share(const uint64_t *stored, size_t count, uint64_t total);

#endif
