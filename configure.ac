AC_PREREQ([2.69])
AC_INIT([perfd], [0.1.0])
AC_CONFIG_SRCDIR([client-lib/include/perfd.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-pax -Wall -Wno-portability])
AM_SILENT_RULES([yes])
PERFD_CHECK_PLACES

AC_PROG_CC
AM_PROG_AS
AM_PROG_AR
AC_PROG_SED
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR
AM_PATH_PYTHON([3.8])

AC_ARG_ENABLE([werror],
    [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2"
AS_IF([test "x$enable_werror" = xyes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

AC_ARG_ENABLE([sanitizers],
    [AS_HELP_STRING([--enable-sanitizers], [build with AddressSanitizer and UBSan])])
AS_IF([test "x$enable_sanitizers" = xyes],
    [SANITIZER_FLAGS="-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([SANITIZER_FLAGS])

PERFD_REQUIRE([GLIB], [glib-2.0 >= 2.68])
PERFD_REQUIRE([JANSSON], [jansson >= 2.13])
PERFD_REQUIRE([YAJL], [yajl >= 2.1])
PERFD_REQUIRE([SQLITE], [sqlite3 >= 3.36])
PERFD_REQUIRE([ZSTD], [libzstd >= 1.4])
PERFD_REQUIRE([ZLIB], [zlib])
PERFD_REQUIRE([EXPAT], [expat])
PERFD_REQUIRE([OTF2], [otf2 >= 3.0])
PERFD_REQUIRE([ZMQ], [libzmq >= 4.3])
PERFD_REQUIRE([EVENT], [libevent_core >= 2.1 libevent_pthreads])
PERFD_REQUIRE([EVENT_HTTP], [libevent_extra >= 2.1.12 libevent_core])
PERFD_REQUIRE([SMARTCOLS], [smartcols])
PERFD_REQUIRE([CURSES], [ncursesw])
PERFD_REQUIRE([DW], [libdw libelf])
PERFD_REQUIRE([PCRE2], [libpcre2-8 >= 10.32])
AC_CHECK_LIB([iberty], [cplus_demangle], [AC_SUBST([IBERTY_LIBS], [-liberty])],
    [perfd_missing="$perfd_missing
  libiberty"])
PERFD_NAME_MISSING
# Its feature macros are below _GNU_SOURCE.
CURSES_CFLAGS=$($PKG_CONFIG --cflags-only-I ncursesw)

# What these find by themselves is the build machine's.
AS_IF([test "$cross_compiling" = yes], [
    : "${with_mpi=no}" "${with_ompt=no}" "${with_libclang=no}" "${with_python=no}" "${enable_fortran=no}"])

PERFD_FIND_PCRE2
PERFD_FIND_MPI
PERFD_FIND_OMPT
PERFD_FIND_FORTRAN
PERFD_FIND_LIBCLANG
PERFD_FIND_PAPI
PERFD_FIND_PYTHON_H
PERFD_FIND_SYSTEMD
PERFD_FIND_CAIRO
PERFD_FIND_SCDOC
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka="no (they need cmocka)"])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

# Programs must find libperfd under any prefix, but a system directory needs no run path.
AS_IF([test "x$prefix" = x/usr], [PC_RPATH=], [PC_RPATH='-Wl,-rpath,${libdir}'])
AC_SUBST([PC_RPATH])

AC_CONFIG_FILES([Makefile client-lib/perfd.pc client-lib/perfd-mpi.pc])
AC_CONFIG_FILES([client-lib/compiler/perfd-compiler.pc])
AC_OUTPUT

AC_MSG_NOTICE([
perfd $PACKAGE_VERSION
  prefix:        $prefix
  MPI adapters:  ${PERFD_MPI_SUMMARY:-no (they need the mpicc of Open MPI or MPICH; see --with-mpi)}
  OpenMP:        $PERFD_OPENMP_SUMMARY
  Fortran:       $PERFD_FORTRAN_SUMMARY
  counters:      $PERFD_PAPI_SUMMARY
  wrap create:   $PERFD_LIBCLANG_SUMMARY
  Python:        $PERFD_PYTHON_SUMMARY
  systemd:       $PERFD_SYSTEMD_SUMMARY
  charts:        $PERFD_CAIRO_SUMMARY
  man pages:     $PERFD_SCDOC_SUMMARY
  unit tests:    $have_cmocka])
