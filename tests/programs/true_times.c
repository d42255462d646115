/* For each line of input, enters a region so many times, 5 ms apart. Around each entry it prints
 * the kernel's own wall clock, which a test host's skew does not reach. */
#include <perfd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static long long true_ns(void)
{
    struct timespec now;
    syscall(SYS_clock_gettime, CLOCK_REALTIME, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int main(void)
{
    for (char line[32]; fgets(line, sizeof line, stdin);) {
        for (long left = strtol(line, NULL, 10); left > 0; left--) {
            const long long before_ns = true_ns();
            PERFD_BEGIN("tick");
            printf("%lld %lld\n", before_ns, true_ns());
            PERFD_END("tick");
            usleep(5000);
        }
        puts("done");
        fflush(stdout);
    }
    return 0;
}
