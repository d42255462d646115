# PERFD_FIND_OMPT: look for omp-tools.h, and say so in PERFD_OPENMP_SUMMARY. The adapter links no
# runtime. The header lies among clang's own, which must not hide those of the compiler in use.
AC_DEFUN([PERFD_FIND_OMPT], [
    AC_ARG_WITH([ompt],
        [AS_HELP_STRING([--with-ompt=DIR],
            [build the OpenMP adapter with the omp-tools.h in DIR @<:@default: search@:>@])],
        [], [with_ompt=auto])
    AS_CASE([$with_ompt],
        [no], [perfd_dirs=],
        [auto|yes], [perfd_dirs="/usr/include `clang -print-resource-dir 2>/dev/null`/include
                                 /usr/lib/llvm-*/lib/clang/*/include /usr/lib*/clang/*/include"],
        [perfd_dirs=$with_ompt])

    AC_MSG_CHECKING([for omp-tools.h])
    perfd_found=no
    perfd_saved_CPPFLAGS=$CPPFLAGS
    for perfd_dir in $perfd_dirs; do
        test -f "$perfd_dir/omp-tools.h" || continue
        CPPFLAGS="$perfd_saved_CPPFLAGS -idirafter $perfd_dir"
        AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#include <omp-tools.h>]],
                [[return ompt_taskwait_complete + ompt_sync_region_barrier_teams;]])],
            [perfd_found=$perfd_dir; OMPT_CPPFLAGS="-idirafter $perfd_dir"; break])
    done
    CPPFLAGS=$perfd_saved_CPPFLAGS
    AC_MSG_RESULT([$perfd_found])

    AS_CASE([$perfd_found:$with_ompt],
        [no:no], [PERFD_OPENMP_SUMMARY=no],
        [no:auto], [PERFD_OPENMP_SUMMARY="no (omp-tools.h was not found; install libomp-dev)"],
        [no:*], [AC_MSG_ERROR([--with-ompt: no omp-tools.h of OpenMP 5.1 was found; install libomp-dev, or name its folder])],
        [PERFD_OPENMP_SUMMARY="yes ($perfd_found/omp-tools.h)"])
    AC_SUBST([OMPT_CPPFLAGS])
    AM_CONDITIONAL([HAVE_OMPT], [test "$perfd_found" != no])])
