# PERFD_FIND_FORTRAN: look for a compiler for the Fortran module, and name it in
# PERFD_FORTRAN_SUMMARY. AC_PROG_FC would also set up libtool for a language that it never links.
AC_DEFUN([PERFD_FIND_FORTRAN], [
    AC_ARG_VAR([FC], [Fortran compiler command])
    AC_ARG_VAR([FCFLAGS], [Fortran compiler flags])
    AC_ARG_ENABLE([fortran],
        [AS_HELP_STRING([--disable-fortran], [do not compile the Fortran module])],
        [], [enable_fortran=auto])
    : "${FCFLAGS=-g -O2}"

    perfd_found=no
    AS_IF([test "x$enable_fortran" != xno], [
        AC_CHECK_PROGS([FC], [gfortran flang-new flang ifx nvfortran])
        AC_MSG_CHECKING([whether the Fortran module compiles])
        perfd_source=`cd "$srcdir" && pwd`/client-lib/fortran/perfd.f90
        mkdir -p conftest.dir
        AS_IF([test -n "$FC" &&
               (cd conftest.dir && $FC $FCFLAGS -fPIC -c "$perfd_source" && test -f perfd.mod) \
                   >&AS_MESSAGE_LOG_FD 2>&1], [perfd_found=yes])
        rm -rf conftest.dir
        AC_MSG_RESULT([$perfd_found])])

    AS_CASE([$perfd_found:$enable_fortran],
        [no:no], [PERFD_FORTRAN_SUMMARY=no],
        [no:auto], [PERFD_FORTRAN_SUMMARY="no (no compiler works; install gfortran or set FC)"],
        [no:*], [AC_MSG_ERROR([--enable-fortran: no Fortran 2008 compiler works; install gfortran or set FC])],
        [PERFD_FORTRAN_SUMMARY="yes ($FC)"
         PC_FORTRAN_CFLAGS='-I${libdir}/perfd/fortran'
         PC_FORTRAN_LIBS=-lperfd-fortran])
    AC_SUBST([PC_FORTRAN_CFLAGS])
    AC_SUBST([PC_FORTRAN_LIBS])
    AM_CONDITIONAL([HAVE_FORTRAN], [test "$perfd_found" = yes])])
