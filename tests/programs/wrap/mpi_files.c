/* Each rank writes 4000 bytes through MPI-IO and 300 by itself, between messages. */
#include <fcntl.h>
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    static char data[4000];
    int rank;
    MPI_File file;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 20; i++)
        MPI_Bcast(data, sizeof data, MPI_CHAR, 0, MPI_COMM_WORLD);
    MPI_File_open(MPI_COMM_WORLD, "shared", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                  &file);
    MPI_File_write_at(file, rank * sizeof data, data, sizeof data, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    const int fd = open("own", O_WRONLY | O_CREAT | O_APPEND, 0600);
    const int failed = write(fd, data, 300) != 300 || close(fd) != 0;
    MPI_Finalize();
    return failed;
}
