# PERFD_TRY_MPI(VARIABLE, MACRO, LABEL): if the mpi.h that $perfd_flags leads to defines MACRO and
# is the first to do so, keep the flags in VARIABLE_CPPFLAGS.
AC_DEFUN([PERFD_TRY_MPI], [
    AS_IF([test "x$have_$1" != xyes], [
        AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[
#include <mpi.h>
#if !defined($2) || MPI_VERSION * 10 + MPI_SUBVERSION < 31
#error not this MPI
#endif
        ]])], [
            have_$1=yes
            perfd_found="$3"
            $1_CPPFLAGS=$perfd_flags
            PERFD_MPI_SUMMARY="${PERFD_MPI_SUMMARY:+$PERFD_MPI_SUMMARY, }$3 ($perfd_wrapper)"])])
    AC_SUBST([$1_CPPFLAGS])])

# PERFD_FIND_MPI: look for MPI installations and name them in PERFD_MPI_SUMMARY. Only their headers
# are needed: a backend links no MPI, and uses the one that the process has loaded.
AC_DEFUN([PERFD_FIND_MPI], [
    AC_ARG_WITH([mpi],
        [AS_HELP_STRING([--with-mpi=MPICC,...],
            [build MPI backends with these compiler wrappers @<:@default: those in PATH@:>@])],
        [], [with_mpi=auto])
    AS_CASE([$with_mpi],
        [no], [perfd_wrappers=],
        [auto|yes], [perfd_wrappers="$MPICC mpicc mpicc.openmpi mpicc.mpich
                                     /usr/lib64/openmpi/bin/mpicc /usr/lib64/mpich/bin/mpicc"],
        [perfd_wrappers=`echo "$with_mpi" | tr , ' '`])

    PERFD_MPI_SUMMARY=
    perfd_saved_CPPFLAGS=$CPPFLAGS
    for perfd_wrapper in $perfd_wrappers; do
        AC_MSG_CHECKING([for another MPI behind $perfd_wrapper])
        perfd_found=no
        AS_IF([perfd_command=`$perfd_wrapper -show 2>/dev/null`], [
            perfd_flags=
            for perfd_word in $perfd_command; do
                AS_CASE([$perfd_word],
                    [-I/usr/include], [],
                    [-I*], [perfd_flags="$perfd_flags -isystem ${perfd_word@%:@-I}"])
            done
            CPPFLAGS="$perfd_flags $perfd_saved_CPPFLAGS"
            PERFD_TRY_MPI([OPENMPI], [OPEN_MPI], [Open MPI])
            PERFD_TRY_MPI([MPICH], [MPICH_VERSION], [MPICH])])
        AC_MSG_RESULT([$perfd_found])
        AS_CASE([$perfd_found:$with_mpi], [no:auto|no:yes], [],
            [no:*], [AC_MSG_ERROR([--with-mpi: $perfd_wrapper does not lead to the mpi.h of MPI 3.1 or later; name one mpicc of Open MPI, one of MPICH, or one of each])])
    done
    CPPFLAGS=$perfd_saved_CPPFLAGS
    AS_IF([test "x$with_mpi" = xyes && test -z "$PERFD_MPI_SUMMARY"],
        [AC_MSG_ERROR([no Open MPI or MPICH was found; name its mpicc with --with-mpi=PATH])])

    AM_CONDITIONAL([HAVE_OPENMPI], [test "x$have_OPENMPI" = xyes])
    AM_CONDITIONAL([HAVE_MPICH], [test "x$have_MPICH" = xyes])])
