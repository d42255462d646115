# PERFD_FIND_CAIRO: set CAIRO_CFLAGS, CAIRO_LIBS and PERFD_CAIRO_SUMMARY.
AC_DEFUN([PERFD_FIND_CAIRO], [
    AC_ARG_WITH([cairo],
        [AS_HELP_STRING([--without-cairo], [leave out the charts that perfctl draws into files])],
        [], [with_cairo=auto])
    perfd_cairo=no
    AS_IF([test "x$with_cairo" != xno],
        [PKG_CHECK_MODULES([CAIRO], [cairo >= 1.16 cairo-png cairo-pdf], [perfd_cairo=yes], [:])])
    AS_CASE([$perfd_cairo:$with_cairo],
        [no:auto|no:no], [PERFD_CAIRO_SUMMARY="no (they need cairo; the web page works without)"],
        [no:*], [AC_MSG_ERROR([--with-cairo: cairo 1.16 or later is missing; install libcairo2-dev])],
        [PERFD_CAIRO_SUMMARY=yes])
    AM_CONDITIONAL([HAVE_CAIRO], [test "$perfd_cairo" = yes])])
