/* A thread can be sampled only by a timer of its own, so each new one is given that. It also learns
 * whether it is the program's or MPI's. */
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "client-lib/core/adapter.h"
#include "client-lib/process/next.h"

#define POOL_SIZE 128

struct start {
    void *(*posix)(void *);
    thrd_start_t iso;
    void *argument;
    enum perfd_thread_owner owner;
    bool is_sampled;
};

/* Tried before malloc, since a thread's first call to free gives it a heap of its own. */
static struct start pool[POOL_SIZE];
static atomic_bool is_taken[POOL_SIZE];

extern void thread_sanitizer_init(void) __asm__("__tsan_init") __attribute__((weak));
extern __typeof__(pthread_create) own_pthread_create
    __attribute__((alias("pthread_create"), visibility("hidden"), nothrow, nonnull(1, 3)));

/* The new thread then runs here before the sanitizer has set it up, and dies of any call that the
 * sanitizer intercepts, such as free or those that start a timer. */
static bool is_behind_sanitizer(void)
{
    __typeof__(pthread_create) *volatile first = pthread_create;
    return thread_sanitizer_init && first != own_pthread_create;
}

static struct start *take_room(void)
{
    for (size_t i = 0; i < POOL_SIZE; i++)
        if (!atomic_exchange(&is_taken[i], true))
            return &pool[i];
    if (is_behind_sanitizer())
        return NULL;
    int saved_errno = errno;
    struct start *room = malloc(sizeof *room);
    errno = saved_errno;
    return room;
}

static void release(struct start *room)
{
    size_t index = ((uintptr_t)room - (uintptr_t)pool) / sizeof *pool;
    if (index < POOL_SIZE)
        atomic_store(&is_taken[index], false);
    else
        free(room);
}

/* NULL if the thread is to start as it would without perfd. */
static struct start *keep(struct start start)
{
    start.is_sampled = perfd_is_sampling() && !is_behind_sanitizer();
    start.owner = perfd_thread_owner(start.posix ? (uintptr_t)start.posix : (uintptr_t)start.iso);
    const bool is_needed = start.is_sampled || start.owner != PERFD_OWNED_BY_OTHERS;
    struct start *kept = is_needed ? take_room() : NULL;
    if (kept)
        *kept = start;
    return kept;
}

static struct start begin(struct start *kept)
{
    const struct start start = *kept;
    release(kept);
    perfd_thread_begins(start.owner);
    if (start.is_sampled)
        perfd_sample_thread();
    return start;
}

static void *run_posix(void *kept)
{
    const struct start start = begin(kept);
    return start.posix(start.argument);
}

static int run_iso(void *kept)
{
    const struct start start = begin(kept);
    return start.iso(start.argument);
}

INTERPOSED int pthread_create(pthread_t *newthread, const pthread_attr_t *attr,
                              void *(*start_routine)(void *), void *arg)
{
    struct start *kept = keep((struct start){.posix = start_routine, .argument = arg});
    int error = next()->pthread_create(newthread, attr, kept ? run_posix : start_routine,
                                       kept ? kept : arg);
    if (error)
        release(kept);
    return error;
}

INTERPOSED int thrd_create(thrd_t *thr, thrd_start_t func, void *arg)
{
    struct start *kept = keep((struct start){.iso = func, .argument = arg});
    int result = next()->thrd_create(thr, kept ? run_iso : func, kept ? kept : arg);
    if (result != thrd_success)
        release(kept);
    return result;
}

/* Not in a fork handler: a thread may be started only once malloc's handlers have run too. */
INTERPOSED pid_t fork(void)
{
    pid_t pid = next()->fork();
    if (pid == 0)
        perfd_sample_child();
    return pid;
}
