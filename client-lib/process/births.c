/* A thread can be sampled only by a timer of its own, so each new one is given that. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "client-lib/core/adapter.h"
#include "client-lib/process/next.h"

struct start {
    void *(*posix)(void *);
    thrd_start_t iso;
    void *argument;
};

/* NULL if the thread is to start as it would without perfd. */
static struct start *keep(struct start start)
{
    int saved_errno = errno;
    struct start *kept = perfd_is_sampling() ? malloc(sizeof *kept) : NULL;
    if (kept)
        *kept = start;
    errno = saved_errno;
    return kept;
}

static struct start begin(struct start *kept)
{
    const struct start start = *kept;
    free(kept);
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
        free(kept);
    return error;
}

INTERPOSED int thrd_create(thrd_t *thr, thrd_start_t func, void *arg)
{
    struct start *kept = keep((struct start){.iso = func, .argument = arg});
    int result = next()->thrd_create(thr, kept ? run_iso : func, kept ? kept : arg);
    if (result != thrd_success)
        free(kept);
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
