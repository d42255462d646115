/* Threads' samples, added up by row and function. */
#ifndef PERFD_ANALYSIS_CORE_BRANCHES_H
#define PERFD_ANALYSIS_CORE_BRANCHES_H

#include "lib/analysis/core/functions.h"
#include "lib/analysis/core/profile.h"

/* In place of a row: all but MPI calls. In place of a function: the root's time with no sample. */
#define ALL_ROWS NO_INDEX
#define UNSAMPLED NO_INDEX

struct estimate {
    uint64_t samples;
    double self_s;
    double inclusive_s; /* with the functions that it called */
};

/* A function in a row; in a tree, under one chain of callers. */
struct branch {
    uint32_t row;
    uint32_t function;
    struct branch *caller;
    bool is_in_part;
    struct estimate part; /* of the threads added since branches_next_part */
    /* The rest is for the user of the branches. */
    struct estimate sum;
    uint32_t ranks;
    struct spread spread;
    uint32_t position;
    json_t *object;
};

struct branches {
    const struct layout *layout;
    const struct functions *functions;
    GHashTable *known;
    GPtrArray *all; /* a caller comes before its branches */
    GPtrArray *in_part;
};

void branches_init(struct branches *branches, const struct layout *layout,
                   const struct functions *functions);
void branches_clear(struct branches *branches);

/* A new one if there is none. */
struct branch *branch_for(struct branches *branches, uint32_t row, uint32_t function,
                          struct branch *caller);

void branches_add_thread(struct branches *branches, const struct process *process,
                         const struct thread *thread);
void branches_add_members(struct branches *branches, const struct scope *scope, guint first,
                          guint end);
void branches_next_part(struct branches *branches);

#endif
