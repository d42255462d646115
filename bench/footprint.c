/* An MPI program that prints the memory of its first rank after some slices of traffic. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

static void print_resident_size(void)
{
    char line[256];
    FILE *rollup = fopen("/proc/self/smaps_rollup", "r"); /* exact, unlike statm */
    while (rollup && fgets(line, sizeof line, rollup))
        if (strncmp(line, "Rss:", 4) == 0)
            fputs(line, stdout);
    if (rollup)
        fclose(rollup);
}

int main(int argc, char **argv)
{
    int rank, size, goes_on = 1, sent = 0, received;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (double end_s = MPI_Wtime() + 0.5; goes_on;) {
        MPI_Request requests[2];
        MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(&sent, 1, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        goes_on = MPI_Wtime() < end_s;
        MPI_Bcast(&goes_on, 1, MPI_INT, 0, MPI_COMM_WORLD);
    }
    if (rank == 0)
        print_resident_size();
    MPI_Finalize();
    return 0;
}
