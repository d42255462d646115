/* Rank 1 works three times as long as rank 0, which spins in MPI meanwhile. */
#include <mpi.h>

#include "burn.h"

static APART void heavy(double seconds)
{
    BURN(seconds);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    heavy(rank ? 0.6 : 0.2);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
