/* Has a clock_gettime of its own with a lock, which other threads hold for long, and forks. */
#include <sys/syscall.h>

#include "scenario.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

int locked_clock_gettime(clockid_t clock, struct timespec *time) __asm__("clock_gettime");

int locked_clock_gettime(clockid_t clock, struct timespec *time)
{
    pthread_mutex_lock(&lock);
    if (syscall(SYS_gettid) != getpid())
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 1000000}, NULL);
    const int result = (int)syscall(SYS_clock_gettime, clock, time);
    pthread_mutex_unlock(&lock);
    return result;
}

int main(void)
{
    for (int i = 0; i < 40; i++) {
        visit("parent", 1);
        sleep_s(0.003);
        const pid_t child = fork();
        if (child == 0)
            _exit(seconds_on(CLOCK_MONOTONIC) > 0 ? 7 : 1);
        CHECK(wait_status(child) == W_EXITCODE(7, 0));
    }
    return 0;
}
