/* MPI calls of one rank as programs make them: polls, messages in a tight loop, and messages after
 * computing has emptied the caches. */
#define _GNU_SOURCE
#define BENCH_CLOCK CLOCK_MONOTONIC
#include <mpi.h>

#include "rounds.h"

#define ROUNDS 301
#define CALLS_OF_MESSAGE 3
#define CACHE_LINE 64

static volatile char data[8 << 20];

static void send_to_self(void)
{
    double sent = 0, received;
    MPI_Request request;
    MPI_Irecv(&received, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &request);
    MPI_Send(&sent, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void time_messages(const char *name, int count)
{
    const double start_ns = cpu_ns();
    for (int i = 0; i < count; i++)
        send_to_self();
    printf("%s %.3f\n", name, (cpu_ns() - start_ns) / count / CALLS_OF_MESSAGE);
}

int main(void)
{
    MPI_Request never;
    int index, is_done;
    MPI_Init(NULL, NULL);
    MPI_Irecv(NULL, 0, MPI_BYTE, 0, 1, MPI_COMM_WORLD, &never);
    for (int round = 0; round < ROUNDS; round++) {
        TIME_LOOP("poll", 5000, MPI_Testany(1, &never, &index, &is_done, MPI_STATUS_IGNORE));
        time_messages("hot", 500);
        for (size_t at = 0; at < sizeof data; at += CACHE_LINE)
            data[at]++;
        time_messages("cold", 1);
    }
    MPI_Cancel(&never);
    MPI_Wait(&never, MPI_STATUS_IGNORE);
    MPI_Finalize();
    return 0;
}
