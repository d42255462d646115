/* For MPI programs that print what they do, so that a test can hold perfd's figures against it.
 * Each rank appends lines of "FUNCTION COLUMN AMOUNT" and "pair TO BYTES" to ledger.RANK. */
#ifndef TESTS_MPI_LEDGER_H
#define TESTS_MPI_LEDGER_H

#include <mpi.h>

#define WITHOUT_PERFD
#include "scenario.h"

/* GCC takes MPICH's MPI_STATUSES_IGNORE for an array with no room. */
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE
#define IN_PLACE MPI_IN_PLACE

/* Make a call that must succeed, or fail. The amounts that follow it are booked on it. */
#define CALL(name, ...) (note_call(#name), CHECK(MPI_##name(__VA_ARGS__) == MPI_SUCCESS))
#define FAIL(name, ...) (note_call(#name), CHECK(MPI_##name(__VA_ARGS__) != MPI_SUCCESS))

static int rank, size;
static FILE *ledger;
static _Thread_local const char *last_call;

static inline void book(const char *column, long amount)
{
    fprintf(ledger, "MPI_%s %s %ld\n", last_call, column, amount);
}

static inline void note_call(const char *name)
{
    last_call = name;
    book("calls", 1);
}

static inline void sent(int world_rank, long bytes)
{
    book("bytes_sent", bytes);
    fprintf(ledger, "pair %d %ld\n", world_rank, bytes);
}

static inline void received(long bytes)
{
    book("bytes_received", bytes);
}

static inline void contributed(long bytes)
{
    book("collective_bytes", bytes);
}

static inline int run_mpi_scenario(const struct scenario *scenarios, size_t count, char **argv)
{
    const int threads = argv[1] && strstr(argv[1], "threads");
    int provided = MPI_THREAD_MULTIPLE;
    if (threads)
        MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    else
        MPI_Init(NULL, NULL);
    CHECK(provided == MPI_THREAD_MULTIPLE);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);

    char name[32];
    snprintf(name, sizeof name, "ledger.%d", rank);
    ledger = fopen(name, "a");
    CHECK(ledger);
    note_call(threads ? "Init_thread" : "Init");
    const int status = run_scenario(scenarios, count, argv);
    note_call("Finalize");
    CHECK(MPI_Finalize() == MPI_SUCCESS && fclose(ledger) == 0);
    return status;
}

#endif
