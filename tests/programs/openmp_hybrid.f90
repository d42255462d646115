! MPI calls and regions inside parallel regions: 4 steps of 2 threads and 10 iterations.
program hybrid
    use mpi
    use perfd
    implicit none
    integer :: step, i, total, provided, error

    call mpi_init_thread(mpi_thread_serialized, provided, error)
    total = 0
    do step = 1, 4
        call perfd_begin("step")
        !$omp parallel num_threads(2) private(error)
        !$omp do schedule(dynamic) reduction(+:total)
        do i = 1, 10
            call perfd_begin("cell")
            total = total + i
            call perfd_end("cell")
        end do
        !$omp critical
        call mpi_barrier(mpi_comm_world, error)
        !$omp end critical
        !$omp end parallel
        call perfd_end("step")
    end do
    print "(a, i0)", "total ", total
    call mpi_finalize(error)
end program
