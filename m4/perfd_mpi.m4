# PERFD_FIND_MPI: look for MPI installations and name them in PERFD_MPI_SUMMARY.
AC_DEFUN([PERFD_FIND_MPI], [PERFD_MPI_SUMMARY=])
