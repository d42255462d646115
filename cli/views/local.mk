cli_perfctl_SOURCES += \
	cli/views/comm.c \
	cli/views/lines.c cli/views/lines.h \
	cli/views/lines_switch.c \
	cli/views/slices.c \
	cli/views/sql.c \
	cli/views/stacks.c \
	cli/views/statement.c cli/views/statement.h \
	cli/views/tail.c \
	cli/views/tail_text.c cli/views/tail_text.h \
	cli/views/waits.c \
	cli/views/waits_text.c cli/views/waits_text.h \
	cli/views/why.c \
	cli/views/why_text.c cli/views/why_text.h
