/* The job of the fault suite: stages SHAPE STATUS PAUSE_S NOTES. Each byte on stdin lets it do one
 * stage, whose number and sum it then prints. What differs from run to run goes to the file NOTES:
 * the ranks' pids, and how often a thread slept in a burst of calls that has no cause to.
 * Work for which it gets no thread or process it does itself, so limits never change its output. */
#include <fcntl.h>
#include <sys/resource.h>

#include "scenario.h"

#ifdef WITH_MPI
#include <mpi.h>

/* Open MPI waits by calling this, which would keep a core busy. */
int sched_yield(void)
{
    return usleep(1000);
}
#endif

enum {
    BURSTS = 4,
    VISITS = 50
};

static int notes, rank, stage;
static double pause_s;

static void note(const char *what, long number)
{
    char line[64];
    const int size = snprintf(line, sizeof line, "%s %d %ld\n", what, rank, number);
    CHECK(write(notes, line, (size_t)size) == size);
}

static void burst(const char *name)
{
    struct rusage before, after;
    getrusage(RUSAGE_THREAD, &before);
    const double start_s = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    perfd_begin(name);
    visit("work", VISITS);
    perfd_end(name);
    const double cpu_s = seconds_on(CLOCK_THREAD_CPUTIME_ID) - start_s;
    getrusage(RUSAGE_THREAD, &after);
    note("cpu_us", (long)(cpu_s * 1e6));
    if (after.ru_majflt == before.ru_majflt)
        note("sleeps", after.ru_nvcsw - before.ru_nvcsw);
}

static void *work(void *unused)
{
    char name[32];
    snprintf(name, sizeof name, "stage %d", stage);
    for (int i = 0; i < BURSTS; i++) {
        burst(name);
        sleep_s(pause_s);
    }
    return unused;
}

static void with_thread(void)
{
    pthread_t thread;
    const int refused = pthread_create(&thread, NULL, work, NULL);
    work(NULL);
    if (refused)
        work(NULL);
    else
        pthread_join(thread, NULL);
}

static void with_child(void)
{
    const pid_t child = fork();
    work(NULL);
    if (child == 0)
        exit(7);
    if (child < 0)
        work(NULL);
    else
        CHECK(wait_status(child) == W_EXITCODE(7, 0));
}

static long sum_over_ranks(long number)
{
#ifdef WITH_MPI
    MPI_Allreduce(MPI_IN_PLACE, &number, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
#endif
    return number;
}

static long await_turn(void)
{
    char byte;
    return sum_over_ranks(rank == 0 && read(STDIN_FILENO, &byte, 1) == 1);
}

int main(int argc, char **argv)
{
    CHECK(argc == 5 && (notes = open(argv[4], O_WRONLY | O_APPEND)) >= 0);
    pause_s = atof(argv[3]);
#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
    if (rank == 0)
        say("ready");
    note("pid", getpid());
    while (await_turn()) {
        stage++;
        if (strcmp(argv[1], "threads") == 0)
            with_thread();
        else if (strcmp(argv[1], "forks") == 0)
            with_child();
        else
            work(NULL);
        const long sum = sum_over_ranks((long)stage * (rank + 2));
        if (rank == 0)
            printf("stage %d: %ld\n", stage, sum);
        fflush(stdout);
    }
    if (rank == 0)
        fputs("done\n", stderr);
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return atoi(argv[2]);
}
