/* For each line of stdin, a round of calls: many short ones, a few long ones and a polled MPI call.
 */
#include <stdio.h>
#include <time.h>

#ifdef WITH_MPI
#include <mpi.h>
#endif

#define CALLED static __attribute__((noinline))

static volatile long sink;

CALLED void hot(void)
{
    sink++;
}

CALLED void rare(void)
{
    sink++;
}

CALLED void slow(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

CALLED void poll_once(void)
{
#ifdef WITH_MPI
    int has_message;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &has_message, MPI_STATUS_IGNORE);
#endif
}

CALLED void round_of_calls(void)
{
    for (int i = 0; i < 200000; i++)
        hot();
#ifdef WITH_MPI
    for (int i = 0; i < 20000; i++)
        poll_once();
#endif
    (void)poll_once;
    rare();
    slow();
}

int main(void)
{
#ifdef WITH_MPI
    MPI_Init(NULL, NULL);
    round_of_calls();
    MPI_Finalize();
#else
    for (int c; (c = getchar()) != EOF;)
        if (c == '\n')
            round_of_calls();
#endif
    return 0;
}
