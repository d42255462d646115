daemon_perfd_SOURCES += \
	daemon/reports/applier.h \
	daemon/reports/apply.c daemon/reports/apply.h \
	daemon/reports/apply_counters.c \
	daemon/reports/apply_filter.c \
	daemon/reports/apply_lines.c \
	daemon/reports/message.c daemon/reports/message.h \
	daemon/reports/message_check.c \
	daemon/reports/message_totals.h \
	daemon/reports/node_gains.c daemon/reports/node_gains.h
