#include "client-lib/kokkos/lock.h"

#include <pthread.h>
#include <time.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

void lock_init(void)
{
    pthread_atfork(lock_take, lock_release, lock_release);
}

void lock_take(void)
{
    pthread_mutex_lock(&mutex);
}

void lock_release(void)
{
    pthread_mutex_unlock(&mutex);
}

bool lock_take_soon(void)
{
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec++;
    return pthread_mutex_timedlock(&mutex, &limit) == 0;
}
