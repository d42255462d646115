/* The part of a job that a question is about: which processes, under which ranks, over what time.
 */
#ifndef PERFD_ANALYSIS_CORE_SCOPE_H
#define PERFD_ANALYSIS_CORE_SCOPE_H

#include <jansson.h>

#include "lib/base/error.h"
#include "lib/model/job.h"

struct member {
    const struct process *process;
    int32_t rank;  /* 0 in a job that has no ranks at all; else the process's, or NO_RANK */
    uint32_t step; /* steps count from 0, in order of arrival */
};

struct scope {
    const struct job *job; /* the window, if there is one */
    GArray *members;       /* by rank with NO_RANK last, then in order of arrival */
    uint32_t ranks;        /* different ones among the members, NO_RANK aside */
    uint32_t steps;        /* of the whole job */
    bool has_real_ranks;
    bool has_mpi;   /* among the job's regions */
    int64_t now_ns; /* the latest time at which a report could have been taken in */
    struct job *window;
    int64_t requested_ns;
    int64_t covered_ns;
};

/* All measured processes, over the whole run. */
void scope_whole(struct scope *scope, const struct job *job);

/* What the options "rank", "step" and, with `has_window`, "last_s" select. A scope that fails needs
 * no clearing. */
bool scope_select(struct scope *scope, const struct job *job, const json_t *options,
                  bool has_window, struct error *err);

void scope_clear(struct scope *scope);

/* Adds "selected_ranks" and "window" to a result. */
void scope_describe(const struct scope *scope, json_t *result);

/* The index after the last member that has the rank of member `first`. */
guint scope_rank_end(const struct scope *scope, guint first);

/* Whether a running process has missed so many reports that it must be stopped or cut off. */
bool scope_is_silent(const struct scope *scope, const struct process *process);

/* The seconds from the job's start to a time since the epoch; NAN for 0. */
double scope_instant_s(const struct scope *scope, int64_t time_ns);

/* Orders members, or structures that begin with one, by rank. */
int member_compare(const void *a, const void *b);

static inline const struct member *scope_member(const struct scope *scope, guint index)
{
    return &g_array_index(scope->members, struct member, index);
}

/* How late a process may be before that is worth a word. */
#define PATIENCE_NS 5000000000ll

/* From the job's start to its latest report. */
int64_t scope_span_ns(const struct scope *scope);

#endif
