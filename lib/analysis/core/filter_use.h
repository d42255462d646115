/* Which of a job's filters its ranks have, had, or are still to get. */
#ifndef PERFD_ANALYSIS_CORE_FILTER_USE_H
#define PERFD_ANALYSIS_CORE_FILTER_USE_H

#include "lib/analysis/core/scope.h"

/* The index of the latest version for the process's rank, or NO_INDEX. */
uint32_t filter_wanted(const struct job *job, const struct process *process);

/* Times are since the epoch, and 0 where there is none. The arrays are rank sets. */
struct filter_use {
    GArray *ever;    /* on which it was applied */
    GArray *holding; /* on which it is in force, or was when they ended */
    GArray *pending; /* that run, and have yet to apply it */
    GArray *refusing;
    GArray *off; /* among those that hold it: recording is off */
    const char *refusal;
    int64_t since_ns;
    int64_t until_ns; /* when the last rank replaced it */
    bool has_window;  /* global_start or global_stop has acted */
    int64_t first_on_ns;
    int64_t last_off_ns;
};

/* A struct filter_use for each of the job's filters. */
GArray *filter_uses(const struct scope *scope);

void filter_use_put(const struct scope *scope, const GArray *uses, uint32_t index, json_t *object);

/* Adds "filters", those that have shaped the scope's figures, and "recording". */
void filter_uses_describe(const struct scope *scope, json_t *result);

#endif
