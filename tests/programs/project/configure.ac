AC_INIT([count], [1])
AC_CONFIG_AUX_DIR([.])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
AC_PROG_CXX
AC_PROG_FC
AC_FC_LIBRARY_LDFLAGS
LT_INIT
AC_CHECK_SIZEOF([int])
AC_CHECK_FUNC([no_such_function], [AC_MSG_ERROR([a probe gave the wrong answer])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
