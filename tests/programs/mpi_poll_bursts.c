/* Bursts of polls, each far shorter than the pause before it. Prints the number of polls. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

#define BURSTS 8
#define POLLS 30000
#define PAUSE_US 110000

int main(void)
{
    int is_there;
    MPI_Init(NULL, NULL);
    for (int burst = 0; burst < BURSTS; burst++) {
        usleep(PAUSE_US);
        for (int i = 0; i < POLLS; i++)
            MPI_Iprobe(0, 0, MPI_COMM_WORLD, &is_there, MPI_STATUS_IGNORE);
    }
    printf("%d\n", BURSTS * POLLS);
    return MPI_Finalize();
}
