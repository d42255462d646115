# PERFD_FIND_LIBCLANG: set LIBCLANG_CPPFLAGS, LIBCLANG_LIBS and PERFD_LIBCLANG_SUMMARY. libclang has
# no pkg-config file, and distributions keep each version under a prefix of its own.
AC_DEFUN([PERFD_FIND_LIBCLANG], [
    AC_ARG_WITH([libclang],
        [AS_HELP_STRING([--with-libclang=PREFIX],
            [the libclang that `perfctl wrap create' reads headers with @<:@default: the newest@:>@])],
        [], [with_libclang=auto])
    AS_CASE([$with_libclang],
        [no], [perfd_prefixes=],
        [auto|yes], [perfd_prefixes="`llvm-config --prefix 2>/dev/null`
                                     `ls -d /usr/lib/llvm-* 2>/dev/null | sort -rV` /usr /usr/local"],
        [perfd_prefixes=$with_libclang])

    AC_MSG_CHECKING([for libclang])
    perfd_libclang=no
    perfd_saved_CPPFLAGS=$CPPFLAGS
    perfd_saved_LIBS=$LIBS
    for perfd_prefix in $perfd_prefixes; do
        test -f "$perfd_prefix/include/clang-c/Index.h" || continue
        AS_IF([test "$perfd_prefix" = /usr], [LIBCLANG_CPPFLAGS= LIBCLANG_LIBS=-lclang], [
            LIBCLANG_CPPFLAGS="-isystem $perfd_prefix/include"
            LIBCLANG_LIBS="-L$perfd_prefix/lib -Wl,-rpath,$perfd_prefix/lib -lclang"])
        CPPFLAGS="$LIBCLANG_CPPFLAGS $perfd_saved_CPPFLAGS"
        LIBS="$LIBCLANG_LIBS $perfd_saved_LIBS"
        AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <clang-c/Index.h>]],
                [[return !clang_getCursorPrettyPrinted(clang_getNullCursor(), 0).data;]])],
            [perfd_libclang=$perfd_prefix; break])
    done
    CPPFLAGS=$perfd_saved_CPPFLAGS
    LIBS=$perfd_saved_LIBS
    AC_MSG_RESULT([$perfd_libclang])

    AS_CASE([$perfd_libclang:$with_libclang],
        [no:auto|no:no], [PERFD_LIBCLANG_SUMMARY="no (it needs libclang; blas and io work without)"],
        [no:*], [AC_MSG_ERROR([--with-libclang: no libclang 7 or later was found; name the prefix that holds include/clang-c/Index.h])],
        [PERFD_LIBCLANG_SUMMARY="yes (libclang in $perfd_libclang)"])
    AC_SUBST([LIBCLANG_CPPFLAGS])
    AC_SUBST([LIBCLANG_LIBS])
    AM_CONDITIONAL([HAVE_LIBCLANG], [test "$perfd_libclang" != no])])
