/* Rank 1 fails in the way that the argument names, while rank 0 waits for it. */
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1 && strcmp(argv[1], "abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, 5);
    if (rank == 1 && strcmp(argv[1], "leave") == 0)
        exit(0);
    if (rank == 1)
        raise(strcmp(argv[1], "crash") == 0 ? SIGSEGV : SIGKILL);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
