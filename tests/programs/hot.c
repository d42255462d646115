/* Short calls by the million. Each scenario prints what it counted and timed by itself. */
#include "scenario.h"

#define WARM_UP_S 0.5

/* Returns how long it really took. */
static double spin(double seconds)
{
    const double start = now_s();
    double now = start;
    while (now < start + seconds)
        now = now_s();
    return now - start;
}

static long visit_for(double seconds)
{
    long calls = 0;
    for (const double end = now_s() + seconds; now_s() < end;) {
        for (int i = 0; i < 1000; i++, calls++) {
            PERFD_BEGIN("hot");
            PERFD_END("hot");
        }
    }
    return calls;
}

/* One call in every PERIOD takes most of the time; between calls as much time passes again. */
static void periodic(char **arguments)
{
    const long period = atol(arguments[0]);
    long calls = 0;
    double inside_s = 0;
    const double start_s = now_s(), start_cpu_s = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    PERFD_BEGIN("outer");
    while (now_s() < start_s + 4 * WARM_UP_S) {
        for (long i = 0; i < period; i++, calls++) {
            PERFD_BEGIN("hot");
            if (i == 0)
                inside_s += spin(2e-7 * (double)period);
            PERFD_END("hot");
        }
        spin(1e-7 * (double)period);
    }
    PERFD_END("outer");
    const double cpu_s = seconds_on(CLOCK_THREAD_CPUTIME_ID) - start_cpu_s;
    printf("%ld %f %f\n", calls, inside_s, cpu_s / (now_s() - start_s));
}

/* Empty regions: any guess that includes the clock's own cost is more than there is room for. */
static void crowded(char **arguments)
{
    (void)arguments;
    long turns = 0;
    PERFD_BEGIN("outer");
    for (const double end = now_s() + 3 * WARM_UP_S; now_s() < end;) {
        for (int i = 0; i < 1000; i++, turns++) {
            PERFD_BEGIN("middle");
            PERFD_BEGIN("left");
            PERFD_END("left");
            PERFD_BEGIN("right");
            PERFD_END("right");
            if (turns % 500000 == 0) {
                PERFD_BEGIN("rare");
                sleep_s(0.01);
                PERFD_END("rare");
            }
            PERFD_END("middle");
        }
    }
    PERFD_END("outer");
    printf("%ld\n", turns);
}

static void stuck(char **arguments)
{
    (void)arguments;
    const long calls = visit_for(WARM_UP_S);
    const double start = now_s();
    PERFD_BEGIN("hot");
    hold();
    PERFD_END("hot");
    printf("%ld %f\n", calls + 1, now_s() - start);
}

static void cooling(char **arguments)
{
    (void)arguments;
    long calls = visit_for(WARM_UP_S);
    const double start = now_s();
    for (; now_s() < start + 4 * WARM_UP_S; calls++) {
        PERFD_BEGIN("hot");
        sleep_s(0.002);
        PERFD_END("hot");
    }
    printf("%ld %f\n", calls, now_s() - start);
}

static void forking(char **arguments)
{
    (void)arguments;
    const long before = visit_for(WARM_UP_S);
    PERFD_BEGIN("hot");
    const pid_t child = fork();
    PERFD_END("hot");
    CHECK(child <= 0 || waitpid(child, NULL, 0) == child);
    printf("%ld\n", child ? before + 1 : visit_for(WARM_UP_S));
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"periodic", periodic}, {"crowded", crowded}, {"stuck", stuck},
        {"cooling", cooling},   {"forking", forking},
    };
    (void)argc;
    return run_scenario(scenarios, COUNT(scenarios), argv);
}
