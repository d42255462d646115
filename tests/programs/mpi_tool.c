/* With -DTOOL, another PMPI tool. Without, a program whose every MPI symbol perfd defines too. */
#include <mpi.h>
#include <stdio.h>

#ifdef TOOL
static int barriers;

int MPI_Barrier(MPI_Comm comm)
{
    barriers++;
    return PMPI_Barrier(comm);
}

__attribute__((destructor)) static void print_count(void)
{
    if (barriers)
        printf("the tool saw %d\n", barriers);
}
#else
int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int i = 0; i < 3; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
#endif
