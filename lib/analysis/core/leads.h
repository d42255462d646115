/* The threads whose time stands for a job's wall time; docs/comparing.md says how they are chosen.
 */
#ifndef PERFD_ANALYSIS_CORE_LEADS_H
#define PERFD_ANALYSIS_CORE_LEADS_H

#include "lib/analysis/core/scope.h"

struct lead {
    const struct member *member;
    const struct thread *thread;
    uint32_t launch;  /* an index that the ranks of one step share */
    uint32_t fellows; /* the working threads of its process, itself included */
    double weight;    /* of its seconds in the job's: 1/4 for one of four ranks */
};

struct leads {
    GArray *all;       /* struct lead */
    uint32_t ranks;    /* of the job, also where a file has only their sum */
    uint32_t workers;  /* the working threads of all ranks, in the launch that has most */
    bool has_stand_in; /* some first thread only waited, so another leads */
};

void leads_init(struct leads *leads, const struct scope *scope);
void leads_clear(struct leads *leads);

#endif
