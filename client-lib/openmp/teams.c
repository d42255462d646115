/* libomp tells a worker that a region has ended only when it next wakes it, which may be never. So
 * the primary thread, which knows at once, dismisses its workers. */
#include "client-lib/openmp/teams.h"

#include <errno.h>
#include <stdlib.h>

#include "client-lib/openmp/runtime.h"
#include "client-lib/openmp/tasks.h"

/* One thread's part in one region. */
struct part {
    const void *site;
    struct perfd_node *work; /* its open worksharing construct */
};

/* Belongs to the primary thread. Workers use it only until they reach the last barrier. */
struct team {
    struct team *outer; /* that the same thread leads */
    struct part part;
    unsigned lost_inside; /* open regions in it that got no record */
    enum construct construct;
    struct perfd_surroundings fork;
    struct perfd_node *node;
    bool is_counted;
    unsigned capacity;
    struct perfd_dismissal *workers[];
};

/* A worker's first event must not call into the loader, whose lock its primary may hold. */
static FAST_TLS struct {
    struct team *led; /* the innermost */
    struct part part; /* as a worker, or outside all regions */
    unsigned lost_inside;
    bool is_in_league; /* and not yet in the region that libomp wraps around each team's code */
} self;

static struct part *own_part(void)
{
    return self.led ? &self.led->part : &self.part;
}

static unsigned *lost_regions(void)
{
    return self.led ? &self.led->lost_inside : &self.lost_inside;
}

const void *teams_site(void)
{
    return own_part()->site;
}

const void *teams_inner_site(const void *address)
{
    return address == teams_site() ? NULL : runtime_site(address);
}

static struct team *team_create(unsigned capacity)
{
    int saved_errno = errno;
    struct team *team = calloc(1, sizeof *team + capacity * sizeof *team->workers);
    errno = saved_errno;
    if (team)
        team->capacity = capacity;
    else
        perfd_warn("openmp-memory", "a parallel region was not recorded, for lack of memory");
    return team;
}

void teams_on_parallel_begin(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *parallel,
                             unsigned requested, int flags, const void *address)
{
    (void)frame;
    tasks_confirm(task);
    struct team *team = parallel->ptr = *lost_regions() ? NULL : team_create(requested);
    if (!team) {
        ++*lost_regions();
        return;
    }
    team->construct = flags & ompt_parallel_league ? CONSTRUCT_TEAMS : CONSTRUCT_PARALLEL;
    if (self.is_in_league)
        team->construct = CONSTRUCT_NONE;
    self.is_in_league = false;
    team->part.site = runtime_site(address);
    team->fork = perfd_surroundings();
    team->node = construct_try(team->construct, team->part.site, &team->is_counted);
    team->outer = self.led;
    self.led = team;
}

void teams_on_parallel_end(ompt_data_t *parallel, ompt_data_t *task, int flags, const void *address)
{
    (void)parallel, (void)task, (void)flags, (void)address;
    struct team *team = self.led;
    if (*lost_regions()) {
        --*lost_regions();
    } else if (team) {
        perfd_leave(team->node);
        self.led = team->outer;
        free(team);
    }
}

static void join(struct team *team, unsigned index)
{
    team->workers[index] = perfd_enlist(construct_name(CONSTRUCT_IDLE));
    self.part = (struct part){.site = team->part.site};
    perfd_join(&team->fork);
    if (team->is_counted)
        construct_enter(team->construct, team->part.site);
}

static void dismiss_workers(const struct team *team)
{
    uint64_t now_ticks = perfd_ticks();
    for (unsigned i = 1; i < team->capacity; i++)
        perfd_dismiss(team->workers[i], now_ticks);
}

void teams_on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                            ompt_data_t *task, unsigned size, unsigned index, int flags)
{
    (void)size, (void)flags;
    if (endpoint == ompt_scope_end) {
        /* By the region's own end, the workers may already be in another team. */
        if (self.led && !self.led->lost_inside)
            dismiss_workers(self.led);
        return;
    }
    struct team *team = parallel ? parallel->ptr : NULL;
    tasks_begin_implicit(task);
    if (team && index > 0 && index < team->capacity)
        join(team, index);
    self.is_in_league = team && team->construct == CONSTRUCT_TEAMS;
}

void teams_on_thread_end(ompt_data_t *thread)
{
    (void)thread;
    perfd_wake();
}

void teams_end_work(void)
{
    struct part *part = own_part();
    if (part->work)
        perfd_leave(part->work);
    part->work = NULL;
}

static enum construct construct_of(ompt_work_t work, const void *caller)
{
    /* OpenMP 5.2 has a kind of work for each schedule of a loop. */
    enum {
        FIRST_LOOP_SCHEDULE = 10,
        LAST_LOOP_SCHEDULE = 13
    };
    const int kind = work;
    if (kind == ompt_work_loop || (kind >= FIRST_LOOP_SCHEDULE && kind <= LAST_LOOP_SCHEDULE))
        return CONSTRUCT_LOOP;
    if (kind == ompt_work_sections)
        return CONSTRUCT_SECTIONS;
    if (kind == ompt_work_single_executor && runtime_is_in(RUNTIME_SINGLE, caller))
        return CONSTRUCT_SINGLE;
    return CONSTRUCT_NONE;
}

void teams_on_work(ompt_work_t work, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                   ompt_data_t *task, uint64_t count, const void *address)
{
    (void)parallel, (void)count;
    if (work == ompt_work_taskloop) /* no worksharing: it only creates tasks */
        return;
    tasks_confirm(task);
    teams_end_work();
    if (endpoint != ompt_scope_begin)
        return;
    /* Only the primary thread is told the place of gcc's combined constructs. */
    const void *site = runtime_site(address);
    own_part()->work = construct_enter(construct_of(work, __builtin_return_address(0)),
                                       site ? site : teams_site());
}
