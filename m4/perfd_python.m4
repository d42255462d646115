# PERFD_FIND_PYTHON_H: look for Python.h, and say so in PERFD_PYTHON_SUMMARY. The headers of any
# version from 3.9 on make an extension module that serves all of them.
AC_DEFUN([PERFD_FIND_PYTHON_H], [
    AC_ARG_WITH([python],
        [AS_HELP_STRING([--without-python], [leave out the module that records Python functions])],
        [], [with_python=auto])
    AS_CASE([$with_python], [no|yes|auto], [],
        [AC_MSG_ERROR([--with-python takes no value; name the interpreter with PYTHON=$with_python])])
    AC_MSG_CHECKING([for Python.h])
    perfd_found=no
    perfd_saved_CPPFLAGS=$CPPFLAGS
    for perfd_python in "$PYTHON" python3 /usr/bin/python3; do
        test "$with_python" != no || break
        perfd_dir=`"$perfd_python" -c 'import sysconfig; print(sysconfig.get_path("include"))' 2>/dev/null`
        test -f "$perfd_dir/Python.h" || continue
        CPPFLAGS="$perfd_saved_CPPFLAGS -isystem $perfd_dir"
        AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#define Py_LIMITED_API 0x03090000
                #include <Python.h>]], [[return !&PyInterpreterState_Get;]])],
            [perfd_found=$perfd_dir; PYTHON_CPPFLAGS="-isystem $perfd_dir"; break])
    done
    CPPFLAGS=$perfd_saved_CPPFLAGS
    AC_MSG_RESULT([$perfd_found])

    AS_CASE([$perfd_found:$with_python],
        [no:no], [PERFD_PYTHON_SUMMARY=no],
        [no:auto], [PERFD_PYTHON_SUMMARY="no (Python.h of 3.9 or later was not found; install python3-dev)"],
        [no:*], [AC_MSG_ERROR([--with-python: no Python.h of 3.9 or later was found; install python3-dev])],
        [PERFD_PYTHON_SUMMARY="yes ($perfd_found/Python.h)"])
    AC_SUBST([PYTHON_CPPFLAGS])
    AM_CONDITIONAL([HAVE_PYTHON_H], [test "$perfd_found" != no])])
