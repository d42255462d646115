/* The call paths of a large job that are scored by themselves. Scoring costs time and memory for
 * each path of each rank, so a light one counts as a part of its caller, as if a filter had left it
 * out. That is settled when a path first appears, and only while its caller is new too: no cost
 * that has been learnt then changes its meaning, and new code in an old caller is still seen as
 * new. */
#ifndef PERFD_ANOMALY_OUTLINE_H
#define PERFD_ANOMALY_OUTLINE_H

#include "lib/model/process.h"

struct thread_outline {
    GArray *owners;
    uint32_t counts[2]; /* of nodes before the latest report, and before the one before it */
};

struct outline {
    GArray *threads;
};

/* For one process. */
struct outline *outline_create(void);
void outline_destroy(struct outline *outline);

/* Settle the nodes that are new in a report, which covers `covered_s`. */
void outline_extend(struct outline *outline, const struct process *process, double covered_s);

/* Of the thread's nodes that are settled. */
static inline uint32_t outline_node_count(const struct outline *outline, uint32_t thread)
{
    return g_array_index(outline->threads, struct thread_outline, thread).owners->len;
}

/* By node of the thread: itself if it is scored, else its nearest caller that is. */
static inline const uint32_t *outline_owners(const struct outline *outline, uint32_t thread)
{
    const GArray *owners = g_array_index(outline->threads, struct thread_outline, thread).owners;
    return (const uint32_t *)owners->data;
}

#endif
