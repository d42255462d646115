/* Waiting: at barriers, for tasks and for locks. */
#ifndef PERFD_OPENMP_WAITS_H
#define PERFD_OPENMP_WAITS_H

#include <omp-tools.h>

#include "client-lib/openmp/constructs.h"

void waits_on_sync(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                   ompt_data_t *task, const void *address);
void waits_on_acquire(ompt_mutex_t kind, unsigned hint, unsigned implementation, ompt_wait_id_t id,
                      const void *address);
void waits_on_acquired(ompt_mutex_t kind, ompt_wait_id_t id, const void *address);
void waits_on_nest_lock(ompt_scope_endpoint_t endpoint, ompt_wait_id_t id, const void *address);

#endif
