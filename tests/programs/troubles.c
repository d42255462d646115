/* Jobs that hang, lag or die in known ways, and some that only look it. The tests find the line of
 * a call by the comment on it. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "burn.h"

#define WORLD MPI_COMM_WORLD
#define LARGE (1 << 17)

static int rank, size, value, sum;
static double amount; /* the second argument */
static int outgoing[LARGE], incoming[LARGE];

static void pause_for(double seconds)
{
    for (const double end = MPI_Wtime() + seconds; MPI_Wtime() < end;)
        usleep(seconds < 0.5 ? (useconds_t)(seconds * 1e6) : 500000);
}

static APART void reduce(void)
{
    MPI_Allreduce(&value, &sum, 1, MPI_INT, MPI_SUM, WORLD); /* reduce */
}

static APART void missing(void)
{
    if (rank == 1)
        MPI_Recv(&value, 1, MPI_INT, 0, 7, WORLD, MPI_STATUS_IGNORE); /* missing */
    reduce();
}

static void sends(void)
{
    MPI_Send(outgoing, LARGE, MPI_INT, (rank + 1) % size, 3, WORLD);
    MPI_Recv(incoming, LARGE, MPI_INT, MPI_ANY_SOURCE, 3, WORLD, MPI_STATUS_IGNORE);
}

static void wrong_tag(void)
{
    MPI_Request requests[2];
    MPI_Irecv(&sum, 1, MPI_INT, (rank + size - 1) % size, 3, WORLD, &requests[0]);
    MPI_Isend(&value, 1, MPI_INT, (rank + 1) % size, rank ? 3 : 4, WORLD, &requests[1]);
    MPI_Waitall(2, requests, (MPI_Status[2]){0});
    reduce();
}

static void unfinished(void)
{
    MPI_Request request;
    if (rank == 1)
        MPI_Recv(&sum, 1, MPI_INT, 0, 7, WORLD, MPI_STATUS_IGNORE);
    MPI_Ibarrier(WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
}

static void mismatch(void)
{
    if (rank == size - 1)
        MPI_Bcast(&value, 1, MPI_INT, 0, WORLD);
    else
        reduce();
}

/* The odd ranks hang, and the even ones go on for ever. */
static void half(void)
{
    MPI_Comm own;
    MPI_Comm_split(WORLD, rank % 2, rank, &own);
    if (rank == 1)
        MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, own, MPI_STATUS_IGNORE);
    for (;; pause_for(0.02))
        MPI_Barrier(own);
}

/* With `amount` seconds of sleep between polls. */
static APART void polls(void)
{
    for (int flag = rank != 1; !flag;) {
        MPI_Iprobe(0, 9, WORLD, &flag, MPI_STATUS_IGNORE); /* polls */
        if (amount > 0)
            usleep((useconds_t)(amount * 1e6));
    }
    reduce();
}

static void sleeps(void)
{
    while (rank == 1)
        sleep(1000);
    reduce();
}

static APART void spin(void)
{
    BURN(amount);
}

static void serial(void)
{
    if (rank == 1)
        spin();
    reduce();
}

static void helped(void)
{
    if (rank == 1 && system("./helper") != 0) /* NOLINT: that is the scenario */
        abort();
    reduce();
}

static void phase(void)
{
    pause_for(amount);
    reduce();
}

/* Computes, and looks for a message now and then. */
static void overlaps(void)
{
    for (const double end = MPI_Wtime() + amount; MPI_Wtime() < end;) {
        MPI_Iprobe(MPI_ANY_SOURCE, 9, WORLD, &value, MPI_STATUS_IGNORE);
        BURN(1e-4);
    }
    reduce();
}

static void slow_sum(void *in, void *inout, int *count, MPI_Datatype *type) /* NOLINT: MPI's type */
{
    (void)in, (void)inout, (void)count, (void)type;
    pause_for(amount);
}

static void long_collective(void)
{
    MPI_Op op;
    MPI_Op_create(slow_sum, 1, &op);
    MPI_Allreduce(&value, &sum, 1, MPI_INT, op, WORLD);
}

/* For `amount` seconds by rank 0's clock. */
static void repeat(void (*step)(void))
{
    for (const double end = MPI_Wtime() + amount; !sum; reduce()) {
        step();
        value = rank == 0 && MPI_Wtime() > end;
    }
}

static void nap(void)
{
    pause_for(0.05);
}

static void steady(void)
{
    repeat(nap);
}

static APART void crunch(void)
{
    BURN(0.02);
}

static void computes(void)
{
    repeat(crunch);
}

static void lopsided_step(void)
{
    pause_for(rank == 1 ? 0.2 : 0.05);
}

static void lopsided(void)
{
    repeat(lopsided_step);
}

/* 20 MB a second on rank 1, by the clock. */
static void leak_step(void)
{
    static double last;
    static char *volatile kept;
    const double now = MPI_Wtime();
    const size_t bytes = rank == 1 && last > 0 ? (size_t)((now - last) * 20e6) : 0;
    last = now;
    if (bytes && (kept = malloc(bytes)))
        memset(kept, 1, bytes);
    nap();
}

static void leaks(void)
{
    repeat(leak_step);
}

static void crashes(void)
{
    if (rank == 1)
        raise((int)amount);
    reduce();
}

static void aborts(void)
{
    if (rank == 1)
        MPI_Abort(WORLD, 5);
    reduce();
}

#define SCENARIO(name)                                                                             \
    {                                                                                              \
#name, name                                                                                \
    }

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        SCENARIO(missing),  SCENARIO(sends),    SCENARIO(wrong_tag),       SCENARIO(mismatch),
        SCENARIO(half),     SCENARIO(polls),    SCENARIO(sleeps),          SCENARIO(serial),
        SCENARIO(phase),    SCENARIO(overlaps), SCENARIO(long_collective), SCENARIO(steady),
        SCENARIO(computes), SCENARIO(lopsided), SCENARIO(leaks),           SCENARIO(crashes),
        SCENARIO(aborts),   SCENARIO(helped),   SCENARIO(unfinished),
    };
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    amount = argc > 2 ? strtod(argv[2], NULL) : 0;
    reduce();
    printf("rank %d is pid %d\n", rank, (int)getpid());
    fflush(stdout);
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
        if (argc > 1 && strcmp(argv[1], scenarios[i].name) == 0)
            scenarios[i].run();
    MPI_Finalize();
    return 0;
}
