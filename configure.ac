AC_PREREQ([2.69])
AC_INIT([perfd], [0.1.0])
AC_CONFIG_SRCDIR([client-lib/include/perfd.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-pax -Wall -Wno-portability])
AM_SILENT_RULES([yes])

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

PKG_CHECK_MODULES([GLIB], [glib-2.0 >= 2.68])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.13])
PKG_CHECK_MODULES([YAJL], [yajl >= 2.1])
PKG_CHECK_MODULES([SQLITE], [sqlite3 >= 3.36])
PKG_CHECK_MODULES([ZSTD], [libzstd >= 1.4])
PKG_CHECK_MODULES([ZLIB], [zlib])
PKG_CHECK_MODULES([EXPAT], [expat])
PKG_CHECK_MODULES([OTF2], [otf2 >= 3.0])
PKG_CHECK_MODULES([ZMQ], [libzmq >= 4.3])
PKG_CHECK_MODULES([EVENT], [libevent_core >= 2.1 libevent_pthreads])
PKG_CHECK_MODULES([EVENT_HTTP], [libevent_extra >= 2.1.12 libevent_core])
PKG_CHECK_MODULES([SMARTCOLS], [smartcols])
# Its feature macros are below _GNU_SOURCE.
PKG_CHECK_MODULES([CURSES], [ncursesw], [CURSES_CFLAGS=$($PKG_CONFIG --cflags-only-I ncursesw)])
PKG_CHECK_MODULES([DW], [libdw libelf])
PKG_CHECK_MODULES([CAIRO], [cairo >= 1.16 cairo-png cairo-pdf])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])
AC_CHECK_LIB([iberty], [cplus_demangle], [AC_SUBST([IBERTY_LIBS], [-liberty])],
    [AC_MSG_ERROR([libiberty is missing; scripts/deps installs it])])

PERFD_FIND_PCRE2
PERFD_FIND_MPI
PERFD_FIND_OMPT
PERFD_FIND_FORTRAN
PERFD_FIND_LIBCLANG
PERFD_FIND_PAPI
PERFD_FIND_PYTHON_H
PERFD_FIND_SYSTEMD

# Programs must find libperfd under any prefix, but a system directory needs no run path.
AS_IF([test "x$prefix" = x/usr], [PC_RPATH=], [PC_RPATH='-Wl,-rpath,${libdir}'])
AC_SUBST([PC_RPATH])

AC_CONFIG_FILES([Makefile client-lib/perfd.pc client-lib/perfd-mpi.pc])
AC_CONFIG_FILES([client-lib/compiler/perfd-compiler.pc])
AC_OUTPUT

AC_MSG_NOTICE([
perfd $PACKAGE_VERSION
  prefix:        $prefix
  MPI adapters:  ${PERFD_MPI_SUMMARY:-none (no MPI compiler wrapper was found)}
  OpenMP:        $PERFD_OPENMP_SUMMARY
  Fortran:       $PERFD_FORTRAN_SUMMARY
  counters:      $PERFD_PAPI_SUMMARY
  wrap create:   $PERFD_LIBCLANG_SUMMARY
  Python:        $PERFD_PYTHON_SUMMARY
  systemd:       $PERFD_SYSTEMD_SUMMARY
  unit tests:    $have_cmocka])
