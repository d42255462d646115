# PERFD_CHECK_PLACES: refuse the folders that libtool, run paths or LD_PRELOAD would take apart,
# before a build that could only fail at its end.
AC_DEFUN([PERFD_CHECK_PLACES], [
    for perfd_name in prefix exec_prefix bindir libdir libexecdir includedir datarootdir datadir \
        sysconfdir; do
        eval "perfd_place=\$$perfd_name"
        # The defaults refer to each other, as in ${prefix}/lib.
        perfd_rest=`AS_ECHO(["$perfd_place"]) | sed 's/^[[$]]{[[a-z_]]*}//'`
        AS_CASE([$perfd_rest], [[*[[:space:]\\\"\'\`\$\@%:@\&\|\;\<\>\(\)\*\?,:]*]],
            [AC_MSG_ERROR([$perfd_name "$perfd_place" has a blank or a sign that libtool cannot pass on.
Install into another folder. For a name with blanks, move that folder there afterwards.])])
    done])
