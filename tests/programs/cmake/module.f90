program steps
    use perfd
    call perfd_begin("step")
    call perfd_end("step")
end program
