/* A task hangs under the path that created it, whichever thread runs it and whatever that thread
 * was waiting in. One that a task created hangs beside its creator, so that recursion, which
 * doubles the number of paths at each level, leaves the tree small.
 *
 * All that is known of a task fits in the word that the runtime keeps for it: its origin until it
 * starts, and from then on the place where it was last interrupted. */
#include "client-lib/openmp/tasks.h"

#include "client-lib/openmp/origins.h"
#include "client-lib/openmp/teams.h"

enum {
    IS_NEW = 1,
    IS_INTERRUPTED = 2,
    IS_WAITING = 4,
    FLAGS = IS_NEW | IS_INTERRUPTED | IS_WAITING,
};

/* Whether the current node is a wait that the running task began. */
static FAST_TLS bool is_waiting;

static const void *pointer_in(const ompt_data_t *task)
{
    return (const void *)(uintptr_t)(task->value & ~(uint64_t)FLAGS);
}

void tasks_begin_wait(enum construct construct, const void *site)
{
    is_waiting = construct_enter(construct, site);
}

void tasks_end_wait(void)
{
    if (is_waiting)
        perfd_move(perfd_parent(perfd_here()));
    is_waiting = false;
}

void tasks_forget_wait(void)
{
    is_waiting = false;
}

void tasks_begin_implicit(ompt_data_t *task)
{
    task->value = 0;
    is_waiting = false;
}

static const struct perfd_node *place_for_new_task(void)
{
    const struct perfd_node *here = perfd_here();
    for (const struct perfd_node *place = here; place; place = perfd_parent(place)) {
        if (perfd_region(place) == construct_name(CONSTRUCT_TASK))
            return perfd_parent(place);
        if (perfd_region(place) == construct_name(CONSTRUCT_PARALLEL))
            break;
    }
    return here;
}

void tasks_on_create(ompt_data_t *creator, const ompt_frame_t *frame, ompt_data_t *task, int flags,
                     int has_dependences, const void *address)
{
    (void)frame, (void)has_dependences;
    const void *site = teams_inner_site(address);
    tasks_confirm(creator);
    if (flags & ompt_task_taskwait) /* a wait for dependences is reported as a task */
        tasks_begin_wait(CONSTRUCT_TASKWAIT, site);
    else
        task->value = (uintptr_t)origin_of(place_for_new_task(), site) | IS_NEW;
}

static void start(ompt_data_t *task)
{
    const struct origin *origin = pointer_in(task);
    if (origin)
        perfd_move_aside(origin->place);
    construct_enter(CONSTRUCT_TASK, origin ? origin->site : NULL);
    task->value = 0;
    is_waiting = false;
}

/* The place is kept, since libomp may run an untied task without saying what that interrupts. */
static void resume(ompt_data_t *task)
{
    if (pointer_in(task))
        perfd_move(pointer_in(task));
    is_waiting = task->value & IS_WAITING;
    task->value &= ~(uint64_t)IS_INTERRUPTED;
}

static void interrupt(ompt_data_t *task)
{
    if (!(task->value & IS_INTERRUPTED))
        task->value = (uintptr_t)perfd_here() | IS_INTERRUPTED | (is_waiting ? IS_WAITING : 0);
}

void tasks_confirm(ompt_data_t *task)
{
    if (task && task->value & IS_INTERRUPTED)
        resume(task);
}

void tasks_on_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next)
{
    if (status == ompt_taskwait_complete)
        tasks_end_wait();
    if (!next || prior->value & IS_NEW) /* an event was fulfilled, or a task discarded unstarted */
        return;
    if (status == ompt_task_switch || status == ompt_task_yield)
        interrupt(prior);
    if (next->value & IS_NEW)
        start(next);
    else
        resume(next);
}
