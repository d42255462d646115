/* What the findings of `perfctl why` share. Each is a file, and a row in diagnosis.c. */
#ifndef PERFD_DIAGNOSIS_DIAGNOSIS_H
#define PERFD_DIAGNOSIS_DIAGNOSIS_H

#include "lib/analysis/core/functions.h"
#include "lib/analysis/core/result.h"
#include "lib/base/units.h"
#include "lib/diagnosis/wait_graph.h"

struct diagnosis {
    const struct scope *scope;    /* the whole run */
    const struct scope *measured; /* the same, or the window that was asked for */
    const json_t *options;
    struct survey survey;
    struct wait_graph waits;
    json_t *findings;
    bool is_stuck;     /* a deadlock or a stall has been found */
    bool is_unsettled; /* one may be found if nothing changes */
    bool has_places;
    struct functions functions; /* see diagnosis_functions */
};

typedef void finder(struct diagnosis *diagnosis);

finder find_contention;
finder find_crash;
finder find_deadlock;
finder find_halt;
finder find_lost_host;
finder find_imbalance;
finder find_kill;
finder find_memory_growth;
finder find_stall;
finder find_standstill;

/* For how long nothing at all has gone on in a stuck job, so that ending it can lose no work; else
 * NAN. */
double diagnosis_hung_s(const struct diagnosis *diagnosis);

/* Naming them takes perfctl another request, so ask only when a name is needed. */
const struct functions *diagnosis_functions(struct diagnosis *diagnosis);

static inline bool diagnosis_is_live(const struct diagnosis *diagnosis)
{
    return diagnosis->scope->job->state == JOB_RUNNING;
}

#endif
