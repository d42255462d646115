! Every procedure of the perfd module, with each kind of argument.
program marks
    use, intrinsic :: iso_fortran_env, only: int64, real32, real64
    use perfd
    implicit none
    character(len=40) :: padded = "solve"
    character(len=8) :: letters = "abcdefgh"
    logical :: was_on
    integer :: i

    call perfd_metadata(padded, " two words   ")
    do i = 1, 3
        call perfd_begin(padded)
        call perfd_work(1.5_real64, 10.0_real64)
        call perfd_work(0.5_real32, 20.0_real32)
        call perfd_work(3, 30)
        call perfd_work(5000000000_int64, 40_int64)
        call perfd_begin(letters(2:4))
        call perfd_end("bcd")
        call perfd_end("solve")
    end do

    call perfd_counter("residual  ", 0.25_real64)
    call perfd_counter("residual", 0.5_real32)
    call perfd_counter("residual", 2)
    call perfd_counter("residual", 5000000000_int64)

    call perfd_begin("split")
    call perfd_parameter("n ", 64)
    call perfd_parameter_int("n", -5000000000_int64)
    call perfd_parameter("n", padded)
    call perfd_parameter_string("n", "text ")
    call perfd_end("split")

    call perfd_begin(repeat("x", 5000))
    call perfd_end(repeat("x", 5000) // "  ")
    call perfd_begin("   ")
    call perfd_end("")

    call perfd_recording(.false., was_on)
    print "(l1)", was_on
    call perfd_begin("hidden")
    call perfd_end("hidden")
    call perfd_recording(.true., was_on)
    print "(l1)", was_on
    call perfd_recording(.true.)
end program
