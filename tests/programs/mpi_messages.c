/* Point-to-point calls around a ring of 4 ranks. */
#include <perfd.h>

#include "mpi_ledger.h"

#define NEXT ((rank + 1) % size)
#define PREVIOUS ((rank + size - 1) % size)
#define THREADS 4

static int out[1000], in[1000];
static char attached[1 << 16];

/* Receives of 1, 2, ... ints with tags 1, 2, ..., into room for more. */
static void post_receives(int count, MPI_Request *requests)
{
    for (int i = 0; i < count; i++)
        CALL(Irecv, in + 8 * i, 8, MPI_INT, PREVIOUS, i + 1, WORLD, &requests[i]);
    CALL(Barrier, WORLD);
}

static void send_to_receives(int count)
{
    for (int i = 1; i <= count; i++)
        CALL(Send, out, i, MPI_INT, NEXT, i, WORLD), sent(NEXT, 4L * i);
}

static void send_modes(char **arguments)
{
    (void)arguments;
    MPI_Request requests[8];
    MPI_Buffer_attach(attached, sizeof attached);
    post_receives(8, requests);
    CALL(Send, out, 1, MPI_INT, NEXT, 1, WORLD), sent(NEXT, 4);
    CALL(Bsend, out, 2, MPI_INT, NEXT, 2, WORLD), sent(NEXT, 8);
    CALL(Ssend, out, 3, MPI_INT, NEXT, 3, WORLD), sent(NEXT, 12);
    CALL(Rsend, out, 4, MPI_INT, NEXT, 4, WORLD), sent(NEXT, 16);
    MPI_Request sends[4];
    CALL(Isend, out, 5, MPI_INT, NEXT, 5, WORLD, &sends[0]), sent(NEXT, 20);
    CALL(Ibsend, out, 6, MPI_INT, NEXT, 6, WORLD, &sends[1]), sent(NEXT, 24);
    CALL(Issend, out, 7, MPI_INT, NEXT, 7, WORLD, &sends[2]), sent(NEXT, 28);
    CALL(Irsend, out, 8, MPI_INT, NEXT, 8, WORLD, &sends[3]), sent(NEXT, 32);
    CALL(Waitall, 4, sends, MPI_STATUSES_IGNORE);
    CALL(Waitall, 8, requests, MPI_STATUSES_IGNORE), received(144);
    void *buffer;
    int bytes;
    CALL(Buffer_detach, &buffer, &bytes);

    MPI_Datatype strided;
    MPI_Type_vector(3, 2, 10, MPI_INT, &strided);
    MPI_Type_commit(&strided);
    CALL(Sendrecv, out, 2, strided, NEXT, 0, in, 99, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, IGNORE);
    sent(NEXT, 48), received(48);
    MPI_Type_free(&strided);
    CALL(Sendrecv_replace, in, 0, MPI_INT, PREVIOUS, 1, NEXT, 1, WORLD, IGNORE), sent(PREVIOUS, 0);
    CALL(Sendrecv_replace, in, 5, MPI_INT, rank, 2, rank, 2, WORLD, IGNORE);
    sent(rank, 20), received(20);
}

static void nobody(char **arguments)
{
    (void)arguments;
    MPI_Request requests[3];
    MPI_Message message;
    CALL(Send, out, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    CALL(Recv, in, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, IGNORE);
    CALL(Isend, out, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
    CALL(Irecv, in, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[1]);
    CALL(Send_init, out, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[2]);
    CALL(Start, &requests[2]);
    CALL(Waitall, 3, requests, MPI_STATUSES_IGNORE);
    CALL(Request_free, &requests[2]);
    CALL(Waitall, 0, requests, MPI_STATUSES_IGNORE);
    CALL(Wait, &requests[0], IGNORE);
    CALL(Mprobe, MPI_PROC_NULL, 0, WORLD, &message, IGNORE);
    CALL(Mrecv, in, 1, MPI_INT, &message, IGNORE);

    CALL(Irecv, in, 1, MPI_INT, PREVIOUS, 0, WORLD, &requests[0]);
    CALL(Cancel, &requests[0]);
    CALL(Wait, &requests[0], IGNORE);
}

static void complete_each(MPI_Request *requests, int polling)
{
    int index, flag = 1, count, indices[3];
    MPI_Status status;
    do {
        if (polling)
            CALL(Testany, 3, requests, &index, &flag, &status);
        else
            CALL(Waitany, 3, requests, &index, &status);
    } while (!flag);
    CHECK(status.MPI_TAG == index + 1);
    received(4L * (index + 1));
    do {
        if (polling)
            CALL(Testsome, 3, requests, &count, indices, MPI_STATUSES_IGNORE);
        else
            CALL(Waitsome, 3, requests, &count, indices, MPI_STATUSES_IGNORE);
        for (int i = 0; i < count; i++)
            received(4L * (indices[i] + 1));
    } while (count != MPI_UNDEFINED);
    CALL(Waitany, 3, requests, &index, IGNORE);
}

static void completions(char **arguments)
{
    (void)arguments;
    MPI_Request requests[200];
    for (int polling = 0; polling < 2; polling++) {
        post_receives(3, requests);
        send_to_receives(3);
        complete_each(requests, polling);
    }
    post_receives(4, requests);
    send_to_receives(4);
    for (int flag = 0; !flag;)
        CALL(Request_get_status, requests[0], &flag, IGNORE);
    CALL(Wait, &requests[0], IGNORE), received(4);
    for (int flag = 0; !flag;)
        CALL(Test, &requests[1], &flag, IGNORE), received(flag ? 8 : 0);
    for (int flag = 0; !flag;)
        CALL(Testall, 4, requests, &flag, MPI_STATUSES_IGNORE), received(flag ? 28 : 0);

    for (int i = 0; i < 100; i++) {
        CALL(Irecv, in + 2 * i, 2, MPI_INT, MPI_ANY_SOURCE, 9, WORLD, &requests[i]);
        CALL(Isend, out, 1, MPI_INT, NEXT, 9, WORLD, &requests[100 + i]), sent(NEXT, 4);
    }
    CALL(Waitall, 200, requests, MPI_STATUSES_IGNORE), received(400);
}

static void probes(char **arguments)
{
    (void)arguments;
    MPI_Message message;
    MPI_Request request;
    send_to_receives(3);
    CALL(Probe, PREVIOUS, 1, WORLD, IGNORE);
    for (int flag = 0; !flag;)
        CALL(Iprobe, PREVIOUS, 1, WORLD, &flag, IGNORE);
    CALL(Recv, in, 9, MPI_INT, PREVIOUS, 1, WORLD, IGNORE), received(4);
    CALL(Mprobe, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &message, IGNORE);
    CALL(Mrecv, in, 9, MPI_INT, &message, IGNORE), received(8);
    for (int flag = 0; !flag;)
        CALL(Improbe, PREVIOUS, 3, WORLD, &flag, &message, IGNORE);
    CALL(Imrecv, in, 9, MPI_INT, &message, &request);
    CALL(Wait, &request, IGNORE), received(12);
}

/* The communicator and the type are gone long before the requests. */
static void persistent(char **arguments)
{
    (void)arguments;
    MPI_Comm reversed;
    MPI_Datatype pair;
    MPI_Request requests[8];
    MPI_Buffer_attach(attached, sizeof attached);
    CALL(Comm_split, WORLD, 0, -rank, &reversed);
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_commit(&pair);
    const int to = size - 1 - NEXT, from = size - 1 - PREVIOUS;
    for (int i = 0; i < 4; i++)
        CALL(Recv_init, in + 9 * i, 9, MPI_INT, from, i, reversed, &requests[i]);
    CALL(Send_init, out, 1, pair, to, 0, reversed, &requests[4]);
    CALL(Bsend_init, out, 2, pair, to, 1, reversed, &requests[5]);
    CALL(Ssend_init, out, 3, pair, to, 2, reversed, &requests[6]);
    CALL(Rsend_init, out, 4, pair, to, 3, reversed, &requests[7]);
    MPI_Type_free(&pair);
    CALL(Comm_free, &reversed);
    for (int round = 0; round < 3; round++) {
        CALL(Startall, 4, requests);
        CALL(Barrier, WORLD);
        CALL(Start, &requests[4]), sent(NEXT, 8);
        CALL(Startall, 3, &requests[5]), sent(NEXT, 16), sent(NEXT, 24), sent(NEXT, 32);
        CALL(Waitall, 8, requests, MPI_STATUSES_IGNORE), received(80);
        CALL(Waitall, 8, requests, MPI_STATUSES_IGNORE);
    }
    for (int i = 0; i < 8; i++)
        CALL(Request_free, &requests[i]);
}

static int errors_raised;

static void count_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    errors_raised++;
}

/* Each mistake reaches the program's handler once, and moves no bytes. */
static void errors(char **arguments)
{
    (void)arguments;
    MPI_Errhandler handler;
    MPI_Request request;
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    FAIL(Send, out, 1, MPI_INT, size, 0, WORLD);
    FAIL(Send, out, -1, MPI_INT, NEXT, 0, WORLD);
    FAIL(Send, out, 1, MPI_DATATYPE_NULL, NEXT, 0, WORLD);
    FAIL(Send, out, 1, MPI_INT, NEXT, 0, MPI_COMM_NULL);
    FAIL(Isend, out, 1, MPI_INT, NEXT, -9, WORLD, &request);
    FAIL(Recv, in, 1, MPI_INT, 1 << 30, 0, WORLD, IGNORE);
    FAIL(Wait, NULL, IGNORE);
    FAIL(Waitall, 100, NULL, MPI_STATUSES_IGNORE);
    FAIL(Request_free, NULL);
    FAIL(Bcast, in, 1, MPI_INT, size, WORLD);
    FAIL(Barrier, MPI_COMM_NULL);
    FAIL(Comm_free, &(MPI_Comm){MPI_COMM_NULL});
    CHECK(errors_raised == 12);

    CALL(Irecv, in, 1, MPI_INT, PREVIOUS, 0, WORLD, &request);
    CALL(Send, out, 2, MPI_INT, NEXT, 0, WORLD), sent(NEXT, 8);
    FAIL(Wait, &request, IGNORE);
    CHECK(errors_raised == 13);
    MPI_Errhandler_free(&handler);
}

/* What is made while recording is off must be known when it is on again. */
static void recording_off(char **arguments)
{
    (void)arguments;
    MPI_Comm reversed;
    MPI_Request requests[2];
    perfd_recording(0);
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    MPI_Irecv(in, 9, MPI_INT, size - 1 - PREVIOUS, 0, reversed, &requests[0]);
    MPI_Send_init(out, 3, MPI_INT, size - 1 - NEXT, 0, reversed, &requests[1]);
    MPI_Sendrecv_replace(in + 9, 1, MPI_INT, NEXT, 0, PREVIOUS, 0, WORLD, IGNORE);
    perfd_recording(1);
    CALL(Start, &requests[1]), sent(NEXT, 12);
    CALL(Waitall, 2, requests, MPI_STATUSES_IGNORE), received(12);
    CALL(Request_free, &requests[1]);
    CALL(Comm_free, &reversed);
}

static void *exchange(void *parent)
{
    for (int round = 0; round < 5; round++) {
        MPI_Comm comm;
        CALL(Comm_dup, *(MPI_Comm *)parent, &comm);
        for (int i = 0; i < 400; i++) {
            int buffer[8];
            MPI_Request requests[2];
            CALL(Irecv, buffer, 8, MPI_INT, rank, 0, comm, &requests[0]);
            CALL(Issend, out, i % 8, MPI_INT, rank, 0, comm, &requests[1]), sent(rank, i % 8 * 4L);
            CALL(Waitall, 2, requests, MPI_STATUSES_IGNORE), received(i % 8 * 4L);
        }
        CALL(Sendrecv_replace, &(int){0}, 1, MPI_INT, NEXT, 1, PREVIOUS, 1, comm, IGNORE);
        sent(NEXT, 4), received(4);
        CALL(Comm_free, &comm);
    }
    return NULL;
}

static void threads(char **arguments)
{
    (void)arguments;
    MPI_Comm parents[THREADS];
    pthread_t workers[THREADS];
    for (int i = 0; i < THREADS; i++)
        CALL(Comm_dup, WORLD, &parents[i]);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&workers[i], NULL, exchange, &parents[i]) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i], NULL);
}

/* Far more communicators, names and requests than PERFD_MEMORY could hold at once. */
static void churn(char **arguments)
{
    const long rounds = strtol(arguments[0], NULL, 10);
    for (long i = 0; i < rounds; i++) {
        MPI_Comm comm;
        MPI_Request request;
        char name[32];
        snprintf(name, sizeof name, "round %ld", i);
        MPI_Comm_split(WORLD, 0, 0, &comm);
        MPI_Comm_set_name(comm, name);
        MPI_Irecv(in, 9, MPI_INT, 0, 0, comm, &request);
        MPI_Send(out, 1, MPI_INT, 0, 0, comm);
        MPI_Comm_free(&comm);
        MPI_Wait(&request, IGNORE);
    }
}

/* More requests at once than a small PERFD_MEMORY can follow. */
static void flood(char **arguments)
{
    (void)arguments;
    static MPI_Request requests[50000];
    static int values[COUNT(requests)];
    for (int i = 0; i < (int)COUNT(requests); i++)
        CALL(Irecv, &values[i], 1, MPI_INT, 0, 0, WORLD, &requests[i]);
    for (int i = 0; i < (int)COUNT(requests); i++)
        CALL(Send, &i, 1, MPI_INT, 0, 0, WORLD), sent(0, 4);
    CALL(Waitall, COUNT(requests), requests, MPI_STATUSES_IGNORE), received(sizeof values);
    CHECK(values[COUNT(values) - 1] == COUNT(values) - 1);
}

#if MPI_VERSION >= 4
static void large_counts(char **arguments)
{
    (void)arguments;
    MPI_Request request;
    CALL(Irecv_c, in, 9, MPI_INT, PREVIOUS, 0, WORLD, &request);
    CALL(Send_c, out, 3, MPI_INT, NEXT, 0, WORLD), sent(NEXT, 12);
    CALL(Wait, &request, IGNORE), received(12);
    const MPI_Count counts[] = {1, 2, 3, 4};
    const MPI_Aint places[] = {0, 4, 8, 12};
    CALL(Allgatherv_c, IN_PLACE, 0, MPI_DATATYPE_NULL, in, counts, places, MPI_INT, WORLD);
    contributed(4L * (rank + 1));
}
#endif

int main(int argc, char **argv)
{
    (void)argc;
    static const struct scenario scenarios[] = {
        {"send_modes", send_modes},
        {"nobody", nobody},
        {"completions", completions},
        {"probes", probes},
        {"persistent", persistent},
        {"errors", errors},
        {"recording_off", recording_off},
        {"threads", threads},
        {"churn", churn},
        {"flood", flood},
#if MPI_VERSION >= 4
        {"large_counts", large_counts},
#endif
    };
    return run_mpi_scenario(scenarios, COUNT(scenarios), argv);
}
