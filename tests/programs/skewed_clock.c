/* Preloaded into every process of a test host, which then has a clock of its own. Ticks of the TSC
 * are only ever converted through these clocks, so they drift alike. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#define NS_PER_S INT64_C(1000000000)

/* The test writes it, and may change the offset at any time. */
struct skew {
    int64_t offset_ns; /* of the wall clock */
    int64_t since_ns;  /* on the monotonic clock: when the drift began */
    double drift;
    int64_t phase_ns; /* the fraction of a second by which the monotonic clock is ahead */
};

static const volatile struct skew *skew;
static int (*true_clock)(clockid_t, struct timespec *);

/* The constructors of a program's own libraries run before this one's. */
static void find_skew(void)
{
    const char *path = getenv("SKEW_FILE");
    const int saved = errno, fd = open(path ? path : "/run/skew", O_RDONLY | O_CLOEXEC);
    void *mapped = mmap(NULL, sizeof *skew, PROT_READ, MAP_SHARED, fd, 0);
    close(fd);
    skew = mapped == MAP_FAILED ? NULL : mapped;
    errno = saved;
}

__attribute__((constructor)) static void start(void)
{
    if (!skew)
        find_skew();
    *(void **)&true_clock = dlsym(RTLD_NEXT, "clock_gettime");
}

static int read_true(clockid_t clock, struct timespec *now)
{
    return true_clock ? true_clock(clock, now) : (int)syscall(SYS_clock_gettime, clock, now);
}

static int64_t ns_of(struct timespec time)
{
    return time.tv_sec * NS_PER_S + time.tv_nsec;
}

static struct timespec moved(struct timespec time, int64_t ns)
{
    const int64_t sum = time.tv_nsec + ns, rest = (sum % NS_PER_S + NS_PER_S) % NS_PER_S;
    return (struct timespec){time.tv_sec + (sum - rest) / NS_PER_S, rest};
}

static int64_t lead_ns(clockid_t clock)
{
    const bool is_wall = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE;
    struct timespec now;
    if (!skew)
        find_skew();
    if (!skew || !(is_wall || clock == CLOCK_MONOTONIC))
        return 0;
    read_true(CLOCK_MONOTONIC, &now);
    return (is_wall ? skew->offset_ns : skew->phase_ns) +
           (int64_t)((double)(ns_of(now) - skew->since_ns) * skew->drift);
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    const int64_t lead = lead_ns(clock);
    const int result = read_true(clock, now);
    if (result == 0)
        *now = moved(*now, lead);
    return result;
}

int gettimeofday(struct timeval *restrict time, void *restrict zone)
{
    struct timespec now;
    (void)zone;
    clock_gettime(CLOCK_REALTIME, &now);
    *time = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
    return 0;
}

time_t time(time_t *out)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (out)
        *out = now.tv_sec;
    return now.tv_sec;
}

/* The kernel judges deadlines by its own clocks. Only the wall clock is past 30 years. */
int pthread_cond_timedwait(pthread_cond_t *restrict condition, pthread_mutex_t *restrict mutex,
                           const struct timespec *restrict deadline)
{
    const clockid_t clock = deadline->tv_sec > NS_PER_S ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    const struct timespec due = moved(*deadline, -lead_ns(clock));
    return pthread_cond_clockwait(condition, mutex, clock, &due);
}

int sem_timedwait(sem_t *restrict semaphore, const struct timespec *restrict deadline)
{
    const struct timespec due = moved(*deadline, -lead_ns(CLOCK_REALTIME));
    return sem_clockwait(semaphore, CLOCK_REALTIME, &due);
}

long syscall(long number, ...)
{
    static long (*true_call)(long, ...);
    long words[6];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    if (!true_call)
        *(void **)&true_call = dlsym(RTLD_NEXT, "syscall");
    struct timespec due;
    if (number == SYS_futex && (int)words[1] == FUTEX_WAIT_BITSET_PRIVATE && words[3]) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        due = moved(*(const struct timespec *)words[3], -lead_ns(CLOCK_MONOTONIC));
        words[3] = due.tv_sec < 0 ? words[3] : (long)&due;
    }
    return true_call(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
