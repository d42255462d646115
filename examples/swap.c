/* Pairs of MPI ranks swap ever larger messages. Both send before they receive, which works only
 * while MPI buffers the message, so the program hangs. MPI_Sendrecv is the cure.
 *
 *     mpicc -g swap.c -o swap
 *     perfctl run -- mpirun -np 2 ./swap
 */
#include <mpi.h>

enum {
    MOST = 1 << 20
};

static double mine[MOST], theirs[MOST];

static void swap(int partner, int count)
{
    MPI_Send(mine, count, MPI_DOUBLE, partner, 7, MPI_COMM_WORLD);
    MPI_Recv(theirs, count, MPI_DOUBLE, partner, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int partner = (rank ^ 1) < ranks ? rank ^ 1 : MPI_PROC_NULL;
    for (int count = 1; count <= MOST; count *= 2)
        swap(partner, count);
    MPI_Finalize();
    return 0;
}
