/* Each rank burns CPU time on two lines of one function: 0.1 s, and 0.2 s for each of rank + 1. It
 * then waits for a line of input. */
#include <mpi.h>
#include <stdio.h>

#include "burn.h"

static APART void simmer(int rank)
{
    BURN(0.1);              /* the <light> line */
    BURN(0.2 * (rank + 1)); /* the heavy line */
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    simmer(rank);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    if (rank == 0) {
        puts("done");
        fflush(stdout);
        getchar();
    }
    return 0;
}
