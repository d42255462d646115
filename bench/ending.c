/* Prints the CPU time of a process. With a second argument it is a rank, which first starts and
 * ends MPI. Usage: ending PID [rank] */
#define _GNU_SOURCE
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(int argc, char **argv)
{
    clockid_t clock;
    struct timespec used;
    if (argc > 2) {
        MPI_Init(NULL, NULL);
        MPI_Finalize();
    }
    if (argc < 2 || clock_getcpuclockid((pid_t)strtol(argv[1], NULL, 10), &clock) != 0 ||
        clock_gettime(clock, &used) != 0)
        return 2;
    printf("cpu_s %.6f\n", (double)used.tv_sec + (double)used.tv_nsec / 1e9);
    return 0;
}
