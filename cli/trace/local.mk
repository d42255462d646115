cli_perfctl_SOURCES += \
	cli/trace/trace.c cli/trace/trace.h \
	cli/trace/trace_archive.c cli/trace/trace_archive.h \
	cli/trace/trace_dump.c \
	cli/trace/trace_status.c \
	cli/trace/trace_switch.c
