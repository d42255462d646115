/* Rank 1 works three times as long as rank 0; then MPI calls back into the program. */
#include <mpi.h>

#include "burn.h"

static APART void heavy(double seconds)
{
    BURN(seconds);
}

static void combine(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
    BURN(0.1);
}

int main(int argc, char **argv)
{
    int rank, result;
    MPI_Op operation;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    heavy(rank ? 0.6 : 0.2);
    MPI_Op_create(combine, 1, &operation);
    MPI_Allreduce(&rank, &result, 1, MPI_INT, operation, MPI_COMM_WORLD);
    MPI_Op_free(&operation);
    return MPI_Finalize();
}
