cli_perfctl_SOURCES += \
	cli/export/export.c cli/export/export.h \
	cli/export/frames.c \
	cli/export/import.c \
	cli/export/save.c cli/export/save.h \
	cli/export/save_trace.c cli/export/save_trace.h

pkglibexec_PROGRAMS = cli/write-otf2
cli_write_otf2_SOURCES = cli/export/write_otf2.c
cli_write_otf2_CFLAGS = $(TOOL_CFLAGS)
cli_write_otf2_LDADD = $(FORMATS_LIBS) $(TOOL_LIBS)
