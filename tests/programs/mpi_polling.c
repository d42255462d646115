/* As many short blocking calls as polling ones. Prints how many of each. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    long turns = 0;
    MPI_Init(&argc, &argv);
    for (const double end = MPI_Wtime() + 0.7; MPI_Wtime() < end; turns++) {
        int flag;
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
        MPI_Barrier(MPI_COMM_SELF);
    }
    printf("%ld\n", turns);
    return MPI_Finalize();
}
