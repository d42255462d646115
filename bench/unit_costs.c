/* What a tool adds to the MPI calls of one rank in loops: polls, messages, and messages after
 * computing has emptied all caches. Each takes turns with the same by the PMPI_ names. With no
 * rounds it only starts and ends. */
#define _GNU_SOURCE
#define BENCH_CLOCK CLOCK_MONOTONIC
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>

#include "rounds.h"

#define POLLS 5000
#define MESSAGES 200
#define CALLS_OF_MESSAGE 3
#define CACHE_LINE 64
#define MPI(name, ...) (is_seen ? MPI_##name(__VA_ARGS__) : PMPI_##name(__VA_ARGS__))

static volatile char data[8 << 20];
static MPI_Request never;

static double poll_ns(bool is_seen)
{
    MPI_Status status;
    int index, is_done;
    const double start_ns = cpu_ns();
    for (int i = 0; i < POLLS; i++)
        MPI(Testany, 1, &never, &index, &is_done, &status);
    return (cpu_ns() - start_ns) / POLLS;
}

static double call_ns(bool is_seen, int messages)
{
    double sent = 0, received;
    MPI_Request request;
    const double start_ns = cpu_ns();
    for (int i = 0; i < messages; i++) {
        MPI(Irecv, &received, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &request);
        MPI(Send, &sent, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
        MPI(Wait, &request, MPI_STATUS_IGNORE);
    }
    return (cpu_ns() - start_ns) / messages / CALLS_OF_MESSAGE;
}

static double hot_ns(bool is_seen)
{
    return call_ns(is_seen, MESSAGES);
}

static double cold_ns(bool is_seen)
{
    for (size_t at = 0; at < sizeof data; at += CACHE_LINE)
        data[at]++;
    return call_ns(is_seen, 1);
}

static void compare(const char *name, double (*ns)(bool is_seen), long rounds)
{
    for (long round = 0; round < rounds; round++) {
        const bool is_seen = round % 2;
        const double first_ns = ns(is_seen), more_ns = ns(!is_seen) - first_ns;
        printf("%s %.3f\n", name, is_seen ? -more_ns : more_ns);
    }
}

int main(int argc, char **argv)
{
    const long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    MPI_Init(NULL, NULL);
    MPI_Irecv(NULL, 0, MPI_BYTE, 0, 1, MPI_COMM_WORLD, &never);
    compare("cold", cold_ns, rounds);
    compare("hot", hot_ns, rounds);
    compare("poll", poll_ns, 3 * rounds);
    MPI_Cancel(&never);
    MPI_Wait(&never, MPI_STATUS_IGNORE);
    MPI_Finalize();
    return 0;
}
