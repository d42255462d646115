# PERFD_REQUIRE(VARIABLE, MODULES): PKG_CHECK_MODULES, but a failure waits for PERFD_NAME_MISSING,
# so that one run of configure names all that a machine lacks.
AC_DEFUN([PERFD_REQUIRE], [
    PKG_CHECK_MODULES([$1], [$2], [], [perfd_missing="$perfd_missing
  $2"])])

AC_DEFUN([PERFD_NAME_MISSING], [
    AS_IF([test -n "$perfd_missing"], [AC_MSG_ERROR([these libraries are missing or too old:$perfd_missing
On Debian and Ubuntu, scripts/deps installs them. Elsewhere, see docs/install.md.])])])
