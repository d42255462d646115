/* Messages to itself, each polled for in vain many times and then taken by a poll. Some are too
 * long, and the error handler then posts a receive, which MPI gives the handle just freed. It
 * prints each poll's name, calls and bytes; with an argument it goes on to poll for tag 7 for ever.
 */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

#define IN_VAIN 300
#define LONGEST 16

enum {
    TEST,
    TESTANY,
    TESTALL,
    TESTSOME,
    IMPROBE,
    POLLS
};
static const char *const names[] = {"Test", "Testany", "Testall", "Testsome", "Improbe"};
static long calls[POLLS], bytes[POLLS];
static char sent[2 * LONGEST], received[LONGEST];
static MPI_Request reposted = MPI_REQUEST_NULL;

static void repost(MPI_Comm *comm, int *error, ...)
{
    (void)error;
    MPI_Irecv(received, LONGEST, MPI_BYTE, 0, 0, *comm, &reposted);
}

static __attribute__((noinline)) int poll_once(int how, MPI_Request requests[2], int tag)
{
    int flag = 0, indices[2];
    MPI_Message message;
    MPI_Status *volatile ignored = MPI_STATUSES_IGNORE; /* MPICH's is an array of none to gcc */
    calls[how]++;
    if (how == TEST)
        MPI_Test(&requests[1], &flag, MPI_STATUS_IGNORE);
    else if (how == TESTANY)
        MPI_Testany(2, requests, indices, &flag, MPI_STATUS_IGNORE);
    else if (how == TESTALL)
        MPI_Testall(2, requests, &flag, ignored);
    else if (how == TESTSOME)
        MPI_Testsome(2, requests, &flag, indices, ignored);
    else
        MPI_Improbe(0, tag, MPI_COMM_WORLD, &flag, &message, MPI_STATUS_IGNORE);
    if (how == IMPROBE && flag)
        MPI_Mrecv(received, LONGEST, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    return how == IMPROBE ? flag : requests[1] == MPI_REQUEST_NULL;
}

static void exchange(int how, int size)
{
    MPI_Request requests[2] = {MPI_REQUEST_NULL, reposted}, send;
    if (how != IMPROBE && reposted == MPI_REQUEST_NULL)
        MPI_Irecv(received, LONGEST, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &requests[1]);
    reposted = MPI_REQUEST_NULL;
    for (int polls = 0; !poll_once(how, requests, 0); polls++)
        if (polls == IN_VAIN)
            MPI_Issend(sent, size, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &send);
    MPI_Wait(&send, MPI_STATUS_IGNORE);
    bytes[how] += size <= LONGEST ? size : 0;
}

int main(int argc, char **argv)
{
    MPI_Errhandler handler;
    MPI_Init(&argc, &argv);
    MPI_Comm_create_errhandler(repost, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    for (int turn = 0; clock() < CLOCKS_PER_SEC / 2 || turn < 500; turn++) {
#ifdef OPEN_MPI /* MPICH calls the handler with a lock held */
        exchange(TEST, 2 * LONGEST);
        if (reposted == MPI_REQUEST_NULL)
            MPI_Abort(MPI_COMM_WORLD, 3);
#endif
        for (int how = 0; how < POLLS; how++)
            exchange(how, 1 + turn % LONGEST);
    }
    for (int how = 0; how < POLLS; how++)
        printf("MPI_%s %ld %ld\n", names[how], calls[how], bytes[how]);
    fflush(stdout);
    while (argc > 1)
        poll_once(IMPROBE, NULL, 7);
    return MPI_Finalize();
}
