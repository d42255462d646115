#include "lib/roofline/team.h"

#include <errno.h>
#include <glib.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "lib/clock/now.h"

/* Spinning lines the members up to a microsecond. Past this, one of them has lost its CPU. */
#define SPIN_S 0.1

struct member {
    struct team *team;
    pthread_t thread;
    sem_t has_task;
    char *memory;
    double start_s, end_s, cpu_s;
};

struct team {
    size_t bytes;
    team_task *task; /* NULL ends the members */
    const void *context;
    bool warms_up;
    atomic_uint ready;
    sem_t done;
    unsigned count;
    struct member members[];
};

static void await(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0 && errno == EINTR)
        continue;
}

static void run_task(struct member *member)
{
    struct team *team = member->team;
    if (team->warms_up)
        team->task(team->context, member->memory);
    const double deadline_s = now_s(CLOCK_MONOTONIC) + SPIN_S;
    for (team->ready++; team->ready < team->count && now_s(CLOCK_MONOTONIC) < deadline_s;)
        continue;
    const double cpu_s = now_s(CLOCK_THREAD_CPUTIME_ID);
    member->start_s = now_s(CLOCK_MONOTONIC);
    team->task(team->context, member->memory);
    member->end_s = now_s(CLOCK_MONOTONIC);
    member->cpu_s = now_s(CLOCK_THREAD_CPUTIME_ID) - cpu_s;
}

static void *serve(void *argument)
{
    struct member *member = argument;
    /* Doubles near 0.0005: zeros would take less power, and so allow a faster clock. */
    memset(member->memory, 0x3f, member->team->bytes);
    for (await(&member->has_task); member->team->task; await(&member->has_task)) {
        run_task(member);
        sem_post(&member->team->done);
    }
    return NULL;
}

/* Returns 0 or an errno. */
static int start_pinned(struct member *member, int cpu)
{
    const size_t size = CPU_ALLOC_SIZE(cpu + 1);
    g_autofree cpu_set_t *set = g_malloc0(size);
    pthread_attr_t attributes;
    CPU_SET_S(cpu, size, set);
    pthread_attr_init(&attributes);
    int error = pthread_attr_setaffinity_np(&attributes, size, set);
    if (!error)
        error = pthread_create(&member->thread, &attributes, serve, member);
    pthread_attr_destroy(&attributes);
    return error;
}

static int add_member(struct team *team, int cpu)
{
    struct member *member = &team->members[team->count];
    member->team = team;
    member->memory =
        mmap(NULL, team->bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (member->memory == MAP_FAILED)
        return errno;
    sem_init(&member->has_task, 0, 0);
    const int error = start_pinned(member, cpu);
    if (error)
        munmap(member->memory, team->bytes);
    team->count += !error;
    return error;
}

struct team *team_create(const int *cpus, unsigned count, size_t bytes, struct error *err)
{
    struct team *team = g_malloc0(sizeof *team + count * sizeof *team->members);
    team->bytes = bytes;
    sem_init(&team->done, 0, 0);
    for (unsigned i = 0; i < count; i++) {
        const int error = add_member(team, cpus[i]);
        if (error) {
            error_set(err, ERROR_FAILED, "cannot start a thread with %zu MiB on CPU %d: %s",
                      bytes >> 20, cpus[i], g_strerror(error));
            team_destroy(team);
            return NULL;
        }
    }
    return team;
}

static void hand_out(struct team *team, team_task *task)
{
    team->task = task;
    team->ready = 0;
    for (unsigned i = 0; i < team->count; i++)
        sem_post(&team->members[i].has_task);
}

void team_destroy(struct team *team)
{
    hand_out(team, NULL);
    for (unsigned i = 0; i < team->count; i++) {
        pthread_join(team->members[i].thread, NULL);
        munmap(team->members[i].memory, team->bytes);
    }
    g_free(team);
}

struct timing team_run(struct team *team, team_task *task, const void *context, bool warms_up)
{
    team->context = context;
    team->warms_up = warms_up;
    hand_out(team, task);
    for (unsigned i = 0; i < team->count; i++)
        await(&team->done);
    double start_s = INFINITY, end_s = 0, cpu_s = 0;
    for (unsigned i = 0; i < team->count; i++) {
        start_s = fmin(start_s, team->members[i].start_s);
        end_s = fmax(end_s, team->members[i].end_s);
        cpu_s = fmax(cpu_s, team->members[i].cpu_s);
    }
    /* A lone member shares with nobody, so the time that it lost can be left out. */
    if (team->count == 1 && cpu_s > 0)
        return (struct timing){fmin(cpu_s, end_s - start_s), false};
    return (struct timing){end_s - start_s, cpu_s < 0.9 * (end_s - start_s)};
}
