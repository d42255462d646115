/* Each rank sends (rank + 1) kB to the next, ten times. With an argument, the job then deadlocks:
 * rank 1 waits for a message that rank 0 never sends, and the others for rank 1 in a barrier. */
#include <mpi.h>

static __attribute__((noinline)) void deadlock(int rank)
{
    int value;
    if (rank == 1)
        MPI_Recv(&value, 1, MPI_INT, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    static char out[64000], in[64000];
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int turn = 0; turn < 10; turn++)
        MPI_Sendrecv(out, (rank + 1) * 1000, MPI_BYTE, (rank + 1) % size, 0, in, sizeof in,
                     MPI_BYTE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (argc > 1)
        deadlock(rank);
    MPI_Finalize();
    return 0;
}
