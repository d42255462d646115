# PERFD_FIND_PAPI: set PAPI_CPPFLAGS, PAPI_LIBDIR and PERFD_PAPI_SUMMARY.
AC_DEFUN([PERFD_FIND_PAPI], [
    AC_ARG_WITH([papi],
        [AS_HELP_STRING([--with-papi=PREFIX],
            [the PAPI that hardware counters come from @<:@default: that of pkg-config@:>@])],
        [], [with_papi=auto])
    AC_MSG_CHECKING([for PAPI])
    perfd_papi=no
    AS_CASE([$with_papi],
        [no], [],
        [auto|yes], [AS_IF([$PKG_CONFIG --exists 'papi >= 6'], [
            perfd_papi=yes
            PAPI_CPPFLAGS=`$PKG_CONFIG --cflags papi`
            PAPI_LIBDIR=`$PKG_CONFIG --variable=libdir papi`])],
        [PAPI_CPPFLAGS="-isystem $with_papi/include"
         PAPI_LIBDIR=$with_papi/lib
         test ! -f "$with_papi/lib64/libpapi.so" || PAPI_LIBDIR=$with_papi/lib64
         AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[
#include "$with_papi/include/papi.h"
#if PAPI_VERSION_MAJOR(PAPI_VERSION) < 6
#error too old
#endif
         ]])], [perfd_papi=yes])])
    AC_MSG_RESULT([$perfd_papi])
    AS_CASE([$perfd_papi:$with_papi],
        [no:auto|no:no], [PERFD_PAPI_SUMMARY="software only (the rest need PAPI)"],
        [no:*], [AC_MSG_ERROR([--with-papi: no PAPI 6 or later was found; name the prefix that holds include/papi.h])],
        [PERFD_PAPI_SUMMARY="software, and PAPI in $PAPI_LIBDIR"
         AC_DEFINE_UNQUOTED([PAPI_LIBDIR], ["$PAPI_LIBDIR"], [Where libpapi was at build time.])])
    AC_SUBST([PAPI_CPPFLAGS])
    AM_CONDITIONAL([HAVE_PAPI], [test "$perfd_papi" = yes])])
