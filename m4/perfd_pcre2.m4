# PERFD_FIND_PCRE2: set CLIENT_PCRE2_LIBS, once PCRE2_CFLAGS and PCRE2_LIBS are known.
#
# The client takes PCRE2 in whole where its archive can go into a shared library. Preloading the
# system's libpcre2-8.so would put that in the place of a program's own, newer one.
AC_DEFUN([PERFD_FIND_PCRE2], [
AC_MSG_CHECKING([whether PCRE2 can be part of the client])
perfd_archive="-Wl,-l:libpcre2-8.a -Wl,--exclude-libs,libpcre2-8.a"
perfd_saved_cflags=$CFLAGS perfd_saved_libs=$LIBS
CFLAGS="$CFLAGS $PCRE2_CFLAGS -shared -fPIC"
LIBS="$($PKG_CONFIG --libs-only-L libpcre2-8) $perfd_archive -Wl,-z,text"
AC_LINK_IFELSE([AC_LANG_PROGRAM([[
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
]], [[return pcre2_match(pcre2_compile(0, 0, 0, 0, 0, 0), 0, 0, 0, 0, 0, 0);]])],
    [AC_MSG_RESULT([yes])
     CLIENT_PCRE2_LIBS="$($PKG_CONFIG --libs-only-L libpcre2-8) $perfd_archive"],
    [AC_MSG_RESULT([no])
     CLIENT_PCRE2_LIBS=$PCRE2_LIBS])
CFLAGS=$perfd_saved_cflags LIBS=$perfd_saved_libs
AC_SUBST([CLIENT_PCRE2_LIBS])
])
