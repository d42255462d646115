/* MPI calls by their usual names, which a tool sees, beside the same by their PMPI_ names, which it
 * does not. One rank polls for a message that never comes; two send 8 bytes to and fro.
 * Usage: mpi_calls ROUNDS CALLS */
#include <mpi.h>
#include <stdlib.h>

#include "rounds.h"

#define REQUESTS 4

static void poll_in_vain(long rounds, long calls)
{
    MPI_Request requests[REQUESTS];
    int unused[REQUESTS], flag, index;
    for (int i = 0; i < REQUESTS; i++)
        MPI_Irecv(&unused[i], 1, MPI_INT, 0, i, MPI_COMM_WORLD, &requests[i]);
    for (long round = 0; round < rounds; round++) {
        TIME_LOOP("limit", calls, read_clock(); read_clock());
        TIME_LOOP("PMPI_Test", calls, PMPI_Test(requests, &flag, MPI_STATUS_IGNORE));
        TIME_LOOP("MPI_Test", calls, MPI_Test(requests, &flag, MPI_STATUS_IGNORE));
        TIME_LOOP("PMPI_Testany", calls,
                  PMPI_Testany(REQUESTS, requests, &index, &flag, MPI_STATUS_IGNORE));
        TIME_LOOP("MPI_Testany", calls,
                  MPI_Testany(REQUESTS, requests, &index, &flag, MPI_STATUS_IGNORE));
        TIME_LOOP("PMPI_Iprobe", calls,
                  PMPI_Iprobe(0, REQUESTS, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE));
        TIME_LOOP("MPI_Iprobe", calls,
                  MPI_Iprobe(0, REQUESTS, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE));
    }
    for (int i = 0; i < REQUESTS; i++)
        MPI_Send(&i, 1, MPI_INT, 0, i, MPI_COMM_WORLD);
    MPI_Waitall(REQUESTS, requests, MPI_STATUSES_IGNORE);
}

/* Message number `turn`, which the two ranks send in turn. */
#define PASS(prefix)                                                                               \
    (turn % 2 == rank                                                                              \
         ? prefix##_Send(&ball, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD)                        \
         : prefix##_Recv(&ball, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE))

static void ping_pong(long rounds, long calls, int rank)
{
    double ball = 0;
    for (long round = 0; round < rounds; round++) {
        TIME_LOOP("PMPI_Send", calls, PASS(PMPI));
        TIME_LOOP("MPI_Send", calls, PASS(MPI));
    }
}

int main(int argc, char **argv)
{
    int rank, size;
    if (argc != 3)
        return 2;
    const long rounds = strtol(argv[1], NULL, 10), calls = strtol(argv[2], NULL, 10);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank > 0 && !freopen("/dev/null", "w", stdout))
        return 1;
    if (size == 1)
        poll_in_vain(rounds, calls);
    else
        ping_pong(rounds, calls, rank);
    MPI_Finalize();
    return 0;
}
