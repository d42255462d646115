/* Serial stubs with conventions of their own, or with -DUNKNOWN an MPI that perfd has never met.
 * With -DCALLER, the program or module that uses either. */
#include <stdio.h>
#include <string.h>

int MPI_Init(void);
long MPI_Sendrecv(long a, long b, long c, long d, long e, long f, long g, long h);
void mpi_barrier_(int *error);

#ifdef CALLER
int main(void)
{
    int error = 0;
    for (int i = 0; i < 2; i++) {
        mpi_barrier_(&error);
        printf("%d %ld %d\n", MPI_Init(), MPI_Sendrecv(1, 2, 3, 4, 5, 6, 7, 8), error);
    }
    return fflush(stdout);
}
#else
int MPI_Init(void)
{
    return 5;
}

long MPI_Sendrecv(long a, long b, long c, long d, long e, long f, long g, long h)
{
    return ((((((a * 10 + b) * 10 + c) * 10 + d) * 10 + e) * 10 + f) * 10 + g) * 10 + h;
}

void mpi_barrier_(int *error)
{
    ++*error;
}
#endif

#ifdef UNKNOWN
int PMPI_Init(void)
{
    return 5;
}

int PMPI_Get_library_version(char *version, int *length)
{
    *length = sprintf(version, "Quaint MPI 1.0");
    return 0;
}
#endif
