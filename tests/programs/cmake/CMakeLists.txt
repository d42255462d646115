cmake_minimum_required(VERSION 3.13)
project(user C Fortran)

find_package(MPI REQUIRED COMPONENTS C)
find_package(perfd 0.1 REQUIRED COMPONENTS mpi compiler fortran)

add_executable(regions regions.c)
target_link_libraries(regions perfd::perfd)

add_executable(functions regions.c)
target_link_libraries(functions perfd::compiler)

# MPI comes first, which with plain libraries would hide its calls from perfd.
add_executable(ranks ranks.c)
target_link_libraries(ranks MPI::MPI_C perfd::mpi)

add_executable(module module.f90)
target_link_libraries(module perfd::fortran)
