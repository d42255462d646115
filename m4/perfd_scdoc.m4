# PERFD_FIND_SCDOC: set SCDOC and PERFD_SCDOC_SUMMARY. The pages take their options from the
# programs' --help, so a cross build has none.
AC_DEFUN([PERFD_FIND_SCDOC], [
    AC_ARG_VAR([SCDOC], [the scdoc that makes the man pages, or "no"])
    AC_CHECK_PROGS([SCDOC], [scdoc], [no])
    AS_CASE([$cross_compiling:$SCDOC],
        [yes:*], [SCDOC=no PERFD_SCDOC_SUMMARY="no (a cross build cannot make them)"],
        [*:no], [PERFD_SCDOC_SUMMARY="no (they need scdoc; --help works without)"],
        [PERFD_SCDOC_SUMMARY=yes])
    AM_CONDITIONAL([HAVE_SCDOC], [test "$SCDOC" != no])])
