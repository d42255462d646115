/* An MPI job that runs in stages. Rank 0 reads how many steps to take from stdin; in between, it
 * sits in "input" and the others in MPI_Bcast. Rank 0 prints all ranks' pids first. */
#include <mpi.h>
#include <sched.h>
#include <sys/syscall.h>

#include "scenario.h"

static _Thread_local int awaits_input;

/* Open MPI waits by calling this, which would keep a core busy for as long as the test looks. */
int sched_yield(void)
{
    return awaits_input ? usleep(1000) : (int)syscall(SYS_sched_yield);
}

static void step(int rank, int size)
{
    double out[16] = {0}, in[16];
    perfd_begin("step");
    MPI_Sendrecv(out, COUNT(out), MPI_DOUBLE, (rank + 1) % size, 0, in, COUNT(in), MPI_DOUBLE,
                 (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    perfd_end("step");
}

static long read_steps(int rank)
{
    char line[32];
    long steps = 0;
    if (rank == 0) {
        perfd_begin("input");
        steps = fgets(line, sizeof line, stdin) ? atol(line) : 0;
        perfd_end("input");
    }
    awaits_input = 1;
    MPI_Bcast(&steps, 1, MPI_LONG, 0, MPI_COMM_WORLD);
    awaits_input = 0;
    return steps;
}

int main(int argc, char **argv)
{
    int rank, size, pid = getpid(), pids[16];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK(size <= (int)COUNT(pids));
    MPI_Gather(&pid, 1, MPI_INT, pids, 1, MPI_INT, 0, MPI_COMM_WORLD);
    for (int i = 0; rank == 0 && i < size; i++)
        printf("pid%d %d\n", i, pids[i]);
    fflush(stdout);
    perfd_begin("solve");
    for (long steps, total = 0; (steps = read_steps(rank)) > 0;) {
        for (long i = 0; i < steps; i++)
            step(rank, size);
        total += steps;
        if (rank == 0)
            printf("steps %ld\n", total);
        fflush(stdout);
    }
    perfd_end("solve");
    MPI_Finalize();
    return 0;
}
