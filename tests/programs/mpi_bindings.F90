! The same calls through mpif.h, -DUSE_MPI or -DUSE_MPI_F08, on 2 ranks. Prints its results as bits.
#ifdef USE_MPI_F08
#define HANDLE(kind) type(kind)
#else
#define HANDLE(kind) integer
#endif

program bindings
#if defined(USE_MPI_F08)
    use mpi_f08
#elif defined(USE_MPI)
    use mpi
#endif
    implicit none
#if !defined(USE_MPI_F08) && !defined(USE_MPI)
    include 'mpif.h'
#endif
    HANDLE(MPI_Comm) :: reversed
    HANDLE(MPI_Request) :: requests(2)
    HANDLE(MPI_File) :: file
    double precision :: sums(3), gathered(2), inbox(8)
    integer :: rank, error, length
    character(len=MPI_MAX_OBJECT_NAME) :: name

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    sums = [0.1d0, 1d0 / 3, 1d-17] * (rank + 1)
    call MPI_Allreduce(MPI_IN_PLACE, sums, 3, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
    gathered = sqrt(rank + 2d0)
    call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, gathered, 1, MPI_DOUBLE_PRECISION, &
                       MPI_COMM_WORLD, error)

    call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, reversed, error)
    call MPI_Comm_set_name(reversed, 'reversed', error)
    call MPI_Comm_get_name(reversed, name, length, error)
    call MPI_Irecv(inbox, 8, MPI_DOUBLE_PRECISION, rank, 0, reversed, requests(1), error)
    call MPI_Isend(sums, 2, MPI_DOUBLE_PRECISION, rank, 0, reversed, requests(2), error)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
    call MPI_Waitall(0, requests, MPI_STATUSES_IGNORE, error)
    call MPI_Sendrecv_replace(gathered, 1, MPI_DOUBLE_PRECISION, rank, 1, rank, 1, reversed, &
                              MPI_STATUS_IGNORE, error)
    call MPI_Comm_free(reversed, error)

    call MPI_File_open(MPI_COMM_WORLD, 'sums', MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, &
                       file, error)
    call MPI_File_write_ordered(file, sums, 3, MPI_DOUBLE_PRECISION, MPI_STATUS_IGNORE, error)
    call MPI_File_close(file, error)
#ifdef USE_MPI_F08
    call MPI_Barrier(MPI_COMM_WORLD)
#else
    call MPI_Barrier(MPI_COMM_WORLD, error)
#endif
    if (rank == 0) print '(a, 7(1x, z16))', name(1:length), sums, gathered, inbox(1:2)
    call MPI_Finalize(error)
end program
