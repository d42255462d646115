/* Parallel regions and worksharing: each thread's part in its team. */
#ifndef PERFD_OPENMP_TEAMS_H
#define PERFD_OPENMP_TEAMS_H

#include <omp-tools.h>

#include "client-lib/openmp/constructs.h"

void teams_on_parallel_begin(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *parallel,
                             unsigned requested, int flags, const void *address);
void teams_on_parallel_end(ompt_data_t *parallel, ompt_data_t *task, int flags,
                           const void *address);
void teams_on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                            ompt_data_t *task, unsigned size, unsigned index, int flags);
void teams_on_work(ompt_work_t work, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                   ompt_data_t *task, uint64_t count, const void *address);
void teams_on_thread_end(ompt_data_t *thread);

/* A barrier ends any worksharing construct, even a cancelled one whose end is not reported. */
void teams_end_work(void);

/* The place of the innermost parallel construct, or NULL. */
const void *teams_site(void);

/* The place of a task or a wait, or NULL. In a task that the primary thread runs at the end of one
 * of gcc's regions, libomp gives the region's place for everything. */
const void *teams_inner_site(const void *address);

#endif
