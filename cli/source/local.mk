cli_perfctl_SOURCES += \
	cli/source/connection.c cli/source/connection.h \
	cli/source/foreign.c cli/source/foreign.h \
	cli/source/functions.c cli/source/functions.h \
	cli/source/graphs.c cli/source/graphs.h \
	cli/source/job_list.c cli/source/job_list.h \
	cli/source/job_spool.c cli/source/job_spool.h \
	cli/source/keepers.c cli/source/keepers.h \
	cli/source/order.c cli/source/order.h \
	cli/source/private_daemon.c cli/source/private_daemon.h \
	cli/source/scheduled.c cli/source/scheduled.h \
	cli/source/source.c cli/source/source.h \
	cli/source/source_open.c \
	cli/source/source_state.h \
	cli/source/source_trace.c \
	cli/source/view.c cli/source/view.h
