# PERFD_FIND_SYSTEMD: set SYSTEMD_CFLAGS, SYSTEMD_LIBS, systemdlibdir and PERFD_SYSTEMD_SUMMARY.
AC_DEFUN([PERFD_FIND_SYSTEMD], [
    AC_ARG_WITH([systemd],
        [AS_HELP_STRING([--with-systemd=DIR],
            [install units, sysusers.d and tmpfiles.d under DIR @<:@default: PREFIX/lib, if libsystemd is found@:>@])],
        [], [with_systemd=auto])
    perfd_systemd=no
    AS_IF([test "x$with_systemd" != xno],
        [PKG_CHECK_MODULES([SYSTEMD], [libsystemd], [perfd_systemd=yes], [:])])
    AS_CASE([$with_systemd], [/*], [systemdlibdir=$with_systemd],
        [auto|yes|no], [systemdlibdir='${prefix}/lib'],
        [AC_MSG_ERROR([--with-systemd: $with_systemd is not an absolute path])])
    AS_CASE([$perfd_systemd:$with_systemd],
        [no:auto|no:no], [PERFD_SYSTEMD_SUMMARY="no (the units need libsystemd)"],
        [no:*], [AC_MSG_ERROR([--with-systemd: libsystemd is missing; scripts/deps installs it])],
        [PERFD_SYSTEMD_SUMMARY=yes
         SYSTEMD_CFLAGS="$SYSTEMD_CFLAGS -DHAVE_SYSTEMD"])
    AC_SUBST([systemdlibdir])
    AM_CONDITIONAL([HAVE_SYSTEMD], [test "$perfd_systemd" = yes])])
