/* Loops of one kind of call, for callgrind. For each name on stdin it runs that loop until perfd
 * has settled on it, has callgrind count CALLS more turns and dump them, and prints "counted". As a
 * library it gives Python the two ends of a count. */
#include <perfd.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <valgrind/callgrind.h>

#ifdef WITH_MPI
#include <mpi.h>
#endif

#define CALLS 100
#define SETTLING_S 0.25
#define NAMES 100

#define UNHOOKED __attribute__((no_instrument_function))
/* The compiler must not move a region's checks out of the loop. */
#define WORK() __asm__ volatile("" : : : "memory")
#define LOOP(name, ...)                                                                            \
    UNHOOKED static void name(void)                                                                \
    {                                                                                              \
        for (int turn = 0; turn < CALLS; turn++) {                                                 \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    }
#define ROW(name)                                                                                  \
    {                                                                                              \
#name, name                                                                                \
    }

UNHOOKED void start_counting(void)
{
    CALLGRIND_START_INSTRUMENTATION;
    CALLGRIND_TOGGLE_COLLECT;
}

UNHOOKED void stop_counting(void)
{
    CALLGRIND_TOGGLE_COLLECT;
    CALLGRIND_DUMP_STATS;
    CALLGRIND_STOP_INSTRUMENTATION;
}

static char names[NAMES][16];

static __attribute__((noinline)) void kept(void)
{
    WORK();
}

static __attribute__((noinline)) void dropped(void)
{
    WORK();
}

LOOP(region, PERFD_BEGIN("kept region"); WORK(); PERFD_END("kept region"))
LOOP(dropped_region, PERFD_BEGIN("dropped region"); WORK(); PERFD_END("dropped region"); WORK())
LOOP(strings, perfd_begin(names[turn % NAMES]); perfd_end(names[turn % NAMES]))
LOOP(function, kept())
LOOP(dropped_function, dropped())

#ifdef WITH_MPI
static MPI_Request pending, request;
static int flag, index_done, word;
LOOP(test, MPI_Test(&pending, &flag, MPI_STATUS_IGNORE))
LOOP(testany, MPI_Testany(1, &pending, &index_done, &flag, MPI_STATUS_IGNORE))
LOOP(iprobe, MPI_Iprobe(0, 1, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE))
LOOP(message, MPI_Send(&word, 1, MPI_INT, 0, 2, MPI_COMM_WORLD);
     MPI_Recv(&word, 1, MPI_INT, 0, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE))
LOOP(awaited_message, MPI_Irecv(&flag, 1, MPI_INT, 0, 2, MPI_COMM_WORLD, &request);
     MPI_Send(&word, 1, MPI_INT, 0, 2, MPI_COMM_WORLD); MPI_Wait(&request, MPI_STATUS_IGNORE))
#endif

static const struct {
    const char *name;
    void (*run)(void);
} loops[] = {
    ROW(region), ROW(dropped_region), ROW(strings), ROW(function), ROW(dropped_function),
#ifdef WITH_MPI
    ROW(test),   ROW(testany),        ROW(iprobe),  ROW(message),  ROW(awaited_message),
#endif
};

UNHOOKED static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* All passes come from one place, so that they have one call path and one depth of the stack. */
UNHOOKED static void count(void (*run)(void))
{
    const double settled_s = now_s() + SETTLING_S;
    for (int passes = 0, is_last = 0; !is_last; passes++) {
        is_last = passes > 2 && now_s() > settled_s;
        if (is_last)
            start_counting();
        run();
    }
    stop_counting();
}

UNHOOKED int main(void)
{
    for (int i = 0; i < NAMES; i++)
        snprintf(names[i], sizeof names[i], "name %d", i);
#ifdef WITH_MPI
    static int never;
    MPI_Init(NULL, NULL);
    MPI_Irecv(&never, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &pending);
#endif
    for (char name[32]; scanf("%31s", name) == 1; fflush(stdout)) {
        for (size_t i = 0; i < sizeof loops / sizeof *loops; i++)
            if (strcmp(name, loops[i].name) == 0)
                count(loops[i].run);
        puts("counted");
    }
#ifdef WITH_MPI
    MPI_Cancel(&pending);
    MPI_Wait(&pending, MPI_STATUS_IGNORE);
    MPI_Finalize();
#endif
    return 0;
}
