/* One rank starts two more, in two ways, and sends each a message. */
#include "mpi_ledger.h"

int main(int argc, char **argv)
{
    MPI_Comm other;
    int value = 7;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&other);
    if (other != MPI_COMM_NULL) {
        MPI_Recv(&value, 1, MPI_INT, 0, 0, other, IGNORE);
        MPI_Comm_disconnect(&other);
        return MPI_Finalize();
    }
    MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, WORLD, &other, MPI_ERRCODES_IGNORE);
    MPI_Send(&value, 1, MPI_INT, 0, 0, other);
    MPI_Comm_disconnect(&other);
    MPI_Comm_spawn_multiple(1, argv, MPI_ARGVS_NULL, (int[]){1}, (MPI_Info[]){MPI_INFO_NULL}, 0,
                            WORLD, &other, MPI_ERRCODES_IGNORE);
    MPI_Send(&value, 1, MPI_INT, 0, 0, other);
    MPI_Comm_disconnect(&other);
    return MPI_Finalize();
}
