daemon_perfd_SOURCES += \
	daemon/requests/answering.c daemon/requests/answering.h \
	daemon/requests/order_ranks.c daemon/requests/order_ranks.h \
	daemon/requests/order_wait.c daemon/requests/order_wait.h \
	daemon/requests/query.c daemon/requests/query.h \
	daemon/requests/request_close.c \
	daemon/requests/request_counters.c \
	daemon/requests/request_filter.c \
	daemon/requests/request_lines.c \
	daemon/requests/request_list.c \
	daemon/requests/request_listen.c \
	daemon/requests/request_prune.c \
	daemon/requests/request_query.c \
	daemon/requests/request_runner.c \
	daemon/requests/request_spool.c \
	daemon/requests/request_status.c \
	daemon/requests/request_trace.c \
	daemon/requests/requests.c daemon/requests/requests.h \
	daemon/requests/routing.c daemon/requests/routing.h
