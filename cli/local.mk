bin_PROGRAMS += cli/perfctl

cli_perfctl_SOURCES = \
	cli/complete.c cli/complete.h \
	cli/complete_values.c cli/complete_values.h \
	cli/main.c
cli_perfctl_CPPFLAGS = $(AM_CPPFLAGS) -DBINDIR='"$(bindir)"' -DLIBDIR='"$(libdir)"' \
	-DINCLUDEDIR='"$(includedir)"' -DFORTRAN_COMPILER='"$(FC)"'
cli_perfctl_CFLAGS = $(TOOL_CFLAGS) $(SMARTCOLS_CFLAGS) $(CURSES_CFLAGS) $(DW_CFLAGS)
cli_perfctl_LDADD = $(FORMATS_LIBS) $(TOOL_LIBS) $(SMARTCOLS_LIBS) $(CURSES_LIBS) $(DW_LIBS) $(IBERTY_LIBS)
