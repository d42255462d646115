#include "client-lib/openmp/waits.h"

#include "client-lib/openmp/runtime.h"
#include "client-lib/openmp/tasks.h"
#include "client-lib/openmp/teams.h"

static enum construct construct_of_sync(ompt_sync_region_t kind)
{
    switch (kind) {
    case ompt_sync_region_taskwait:
        return CONSTRUCT_TASKWAIT;
    case ompt_sync_region_taskgroup:
        return CONSTRUCT_TASKGROUP_WAIT;
    case ompt_sync_region_reduction:
        return CONSTRUCT_NONE;
    case ompt_sync_region_barrier_implicit:
    case ompt_sync_region_barrier_implicit_workshare:
    case ompt_sync_region_barrier_implicit_parallel:
    case ompt_sync_region_barrier_teams:
        return CONSTRUCT_IMPLICIT_BARRIER;
    default:
        return CONSTRUCT_BARRIER;
    }
}

void waits_on_sync(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                   ompt_data_t *task, const void *address)
{
    (void)parallel;
    if (perfd_wake()) { /* the late end of a last barrier, which the dismissal has closed */
        tasks_forget_wait();
        return;
    }
    tasks_confirm(task);
    if (endpoint == ompt_scope_end) {
        tasks_end_wait();
        return;
    }
    const enum construct construct = construct_of_sync(kind);
    if (construct == CONSTRUCT_BARRIER || construct == CONSTRUCT_IMPLICIT_BARRIER)
        teams_end_work();
    /* Workers are not told the place of a region's last barrier. */
    const void *site = teams_inner_site(address);
    tasks_begin_wait(construct,
                     !site && construct == CONSTRUCT_IMPLICIT_BARRIER ? teams_site() : site);
}

static enum construct construct_of_mutex(ompt_mutex_t kind, const void *caller)
{
    if (kind == ompt_mutex_critical)
        return CONSTRUCT_CRITICAL_WAIT;
    if (kind == ompt_mutex_ordered)
        return CONSTRUCT_ORDERED_WAIT;
    if (runtime_is_in(RUNTIME_SET_LOCK, caller) || runtime_is_in(RUNTIME_SET_NEST_LOCK, caller))
        return CONSTRUCT_LOCK_WAIT;
    return CONSTRUCT_NONE;
}

/* No task is switched during these waits, so a thread has at most one. */
static FAST_TLS struct perfd_node *mutex_wait;

void waits_on_acquire(ompt_mutex_t kind, unsigned hint, unsigned implementation, ompt_wait_id_t id,
                      const void *address)
{
    (void)hint, (void)implementation, (void)id;
    mutex_wait = construct_enter(construct_of_mutex(kind, __builtin_return_address(0)),
                                 teams_inner_site(address));
}

void waits_on_acquired(ompt_mutex_t kind, ompt_wait_id_t id, const void *address)
{
    (void)kind, (void)id, (void)address;
    if (mutex_wait)
        perfd_leave(mutex_wait);
    mutex_wait = NULL;
}

/* This comes instead when the thread holds the lock already. */
void waits_on_nest_lock(ompt_scope_endpoint_t endpoint, ompt_wait_id_t id, const void *address)
{
    (void)endpoint;
    waits_on_acquired(ompt_mutex_nest_lock, id, address);
}
