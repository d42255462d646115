! With an 8-byte argument gfortran calls a function that only libgomp has.
program wide
    use omp_lib
    implicit none
    call omp_set_num_threads(2_8)
    !$omp parallel
    !$omp barrier
    !$omp end parallel
end program
