/* For test programs that hold several scenarios, of which the first argument picks one. Built with
 * -DWITHOUT_PERFD, such a program shows what it does when perfd is not there at all. */
#ifndef TESTS_SCENARIO_H
#define TESTS_SCENARIO_H

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef WITHOUT_PERFD
#define perfd_begin(name) ((void)(name))
#define perfd_end(name) ((void)(name))
#else
#include <perfd.h>
#endif

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define CHECK(condition) ((condition) ? (void)0 : check_failed(#condition, __LINE__))

struct scenario {
    const char *name;
    void (*run)(char **arguments);
};

static inline _Noreturn void check_failed(const char *condition, int line)
{
    fprintf(stderr, "line %d: %s is false (errno: %s)\n", line, condition, strerror(errno));
    _exit(99);
}

static inline double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static inline double now_s(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

/* Fails if anything interrupts it. */
static inline void sleep_s(double seconds)
{
    struct timespec time = {(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};
    CHECK(nanosleep(&time, NULL) == 0);
}

static inline void burn_cpu_s(double seconds)
{
    double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + seconds;
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < end) {
    }
}

static inline void say(const char *text)
{
    puts(text);
    fflush(stdout);
}

/* Say "ready" and stay here until the test sends a line or closes stdin. */
static inline void hold(void)
{
    say("ready");
    for (char c = 0; c != '\n' && read(STDIN_FILENO, &c, 1) == 1;) {
    }
}

static inline void visit(const char *name, long times)
{
    for (long i = 0; i < times; i++) {
        perfd_begin(name);
        perfd_end(name);
    }
}

static inline pthread_t start_thread(void *(*body)(void *), void *argument)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    CHECK(pthread_create(&thread, &attributes, body, argument) == 0);
    pthread_attr_destroy(&attributes);
    return thread;
}

static inline int wait_status(pid_t child)
{
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    return status;
}

static inline int run_scenario(const struct scenario *scenarios, size_t count, char **argv)
{
    for (size_t i = 0; argv[1] && i < count; i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run(argv + 2);
            return 0;
        }
    }
    fprintf(stderr, "%s: no such scenario\n", argv[0]);
    return 98;
}

#endif
